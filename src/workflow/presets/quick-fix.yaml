name: quick-fix
stages:
  - name: fix
    desc: Make only the change that was asked for.
    gate: tests-pass
    max_cycles: 2
  - name: merge
    gate: human-approve
    deliver: merge

name: standard-dev
stages:
  # With no role, the job's own agent runs: the one named at dispatch, or the project's engineer.
  - name: implement
    gate: tests-pass
  - name: review
    role: reviewer
    read_only: true
    gate: agent-review
  - name: merge
    gate: human-approve
    deliver: merge

# For a project that has no test command.
name: no-tests
stages:
  - name: implement
  - name: review
    role: reviewer
    read_only: true
    gate: agent-review
  - name: merge
    gate: human-approve
    deliver: merge

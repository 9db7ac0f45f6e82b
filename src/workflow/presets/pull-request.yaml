# Nobody is asked in chat: the review of the pull request is the approval.
name: pull-request
stages:
  - name: implement
    gate: tests-pass
  - name: review
    role: reviewer
    read_only: true
    gate: agent-review
  - name: deliver
    deliver: pull-request

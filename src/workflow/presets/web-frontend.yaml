name: web-frontend
stages:
  - name: design
    role: architect
    desc: Decide the components, their states and how they behave on a narrow screen.
    read_only: true
    produces: [design]
  - name: implement
    role: frontend
    gate: tests-pass
    consumes: [design]
  - name: ui-review
    role: ui-reviewer
    read_only: true
    gate: agent-review
  - name: review
    role: reviewer
    read_only: true
    gate: agent-review
  - name: merge
    gate: human-approve
    deliver: merge

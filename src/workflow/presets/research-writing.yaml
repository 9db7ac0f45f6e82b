name: research-writing
stages:
  - name: research
    role: researcher
    desc: Report the findings, with their sources. The next stage writes them up.
    read_only: true
    produces: [findings]
  - name: write
    role: writer
    desc: Write the document, as a file in the repository.
    consumes: [findings]
  - name: edit
    role: editor
    read_only: true
    gate: agent-review
    consumes: [findings]
  - name: merge
    gate: human-approve
    deliver: merge

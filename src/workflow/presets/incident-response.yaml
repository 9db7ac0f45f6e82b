name: incident-response
stages:
  - name: investigate
    role: investigator
    read_only: true
    timeout_s: 1200
    produces: [diagnosis]
  - name: fix
    role: responder
    gate: tests-pass
    gate_config: { reruns: 1 }
    max_cycles: 2
    consumes: [diagnosis]
  - name: review
    role: reviewer
    read_only: true
    gate: agent-review
    max_cycles: 1
    consumes: [diagnosis]
  - name: merge
    gate: human-approve
    gate_config: { remind_after_s: 300, escalate_after_s: 900 }
    deliver: merge

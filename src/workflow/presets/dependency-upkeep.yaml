name: dependency-upkeep
stages:
  - name: update
    role: maintainer
    gate: tests-pass
    gate_config: { reruns: 1 }
    produces: [updates]
  - name: review
    role: reviewer
    read_only: true
    gate: agent-review
    desc: Check too that the lock file changes nothing but the listed packages, and adds no new source.
    consumes: [updates]
  - name: merge
    gate: human-approve
    deliver: merge

# yaml-language-server: $schema=../../policy.schema.json
version: 1
jenkins:
  own_users: [ariadne]  # The user in the Secret ariadne-jenkins-builder.
jobs:
  - match: [hermes-triage-demo]
    tiers: [hermes]
    namespaces: [hermes-triage-demo]
actions:
  repair_demo_fixture:
    description: Reset the shared fixture, when the demo's tests say that it is unusable.
    jobs: [hermes-triage-demo]
    classification: known_demo_fixture_failure
    signature:
      pattern: 'AssertionError: demo fixture is unusable: state=corrupt'
      example: 'AssertionError: demo fixture is unusable: state=corrupt'
      near_miss: 'self.fail(f"demo fixture is unusable: state={state}")'
    repair:
      kubernetes_job: {namespace: hermes-triage-demo, from_cronjob: fixture-repair}
    rebuild_parameters: {SEED_FAILURE: false}
    autonomy: auto
    caps: {per_job_per_day: 20}

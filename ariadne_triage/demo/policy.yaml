# The policy of `ariadne demo`. There is no cluster here, so the repair is a Jenkins job.
opensearch:
  timeout_seconds: 1
jobs:
  - match: [hermes-triage-demo]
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
      jenkins_job: {job: hermes-triage-demo-repair}
    rebuild_parameters: {SEED_FAILURE: false}
    autonomy: auto

"""Jobs that start other jobs, and the evidence of a build without the steps around it."""

from ariadne_triage.demo.jenkins.triggers import trigger
from ariadne_triage.diagnosis.watching import watched_for
from ariadne_triage.evidence.build import from_jenkins
from ariadne_triage.evidence.redaction import Redactor

FAILED_TEST = '<testsuite><testcase classname="T" name="bad"><failure>1 != 2</failure></testcase></testsuite>'
DISK_FULL = "write /tmp/x: no space left on device"


def starts(world, job, **options):
    return lambda build: trigger(world.jenkins, build, job, **options)


def facts(world, ref):
    jenkins = world.client()
    given = {
        "policy": world.policy,
        "watched": watched_for(world.policy, ref.job),
        "redact": Redactor(),
        "now": world.clock.now(),
    }
    return from_jenkins(jenkins, ref, jenkins.build(ref), **given)


def failures(build):
    """Each failed step's build, stage and last line."""
    return [(step.build, step.stage, step.ending.rpartition("\n")[2]) for step in build.failed_steps]

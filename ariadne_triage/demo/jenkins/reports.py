"""A build's test report as `api/json` shows it."""

from ariadne_triage.demo.jenkins.controller import Controller
from ariadne_triage.demo.jenkins.jobs import Build, Case, Json
from ariadne_triage.demo.jenkins.views import executable, test_counts


def report_view(jenkins: Controller, build: Build) -> Json | None:
    if build.job.kind == "matrix":
        return _aggregate(jenkins, [run for run in build.started if run.cases])
    if not build.cases:
        return None
    cases, failures = build.cases, sum(case.failure is not None for case in build.cases)
    skipped = sum(case.skipped for case in cases)
    suites = [
        {
            "enclosingBlockNames": [stage] * build.is_pipeline,
            "cases": [_case(jenkins, build, case) for case in cases if case.stage == stage],
        }
        for stage in dict.fromkeys(case.stage for case in cases)
    ]
    counts = {"failCount": failures, "passCount": len(cases) - failures - skipped, "skipCount": skipped}
    return {"_class": "hudson.tasks.junit.TestResult", **counts, "suites": suites}


def _aggregate(jenkins: Controller, runs: list[Build]) -> Json | None:
    counts = test_counts([case for run in runs for case in run.cases or ()])
    children = [{"child": executable(jenkins, run), "result": report_view(jenkins, run)} for run in runs]
    return {"_class": "hudson.tasks.test.MatrixTestResult", **counts, "childReports": children} if runs else None


def _case(jenkins: Controller, build: Build, case: Case) -> Json:
    earlier = (other for number, other in sorted(build.job.builds.items(), reverse=True) if number < build.number)
    same = (c for other in earlier for c in other.cases or () if (c.class_name, c.name) == (case.class_name, case.name))
    before, failed = next(same, None), case.failure is not None
    changed = not jenkins.newer and before is not None and (before.failure is not None) != failed
    status = ("REGRESSION" if changed else "FAILED") if failed else "FIXED" if changed else "PASSED"
    status = "SKIPPED" if case.skipped else status
    names: Json = {"className": case.class_name, "name": case.name}
    if jenkins.newer:
        names["flakyFailures"] = [{}] * case.reruns
    return {**names, "status": status, "age": int(failed), "errorDetails": case.failure, "stdout": None}

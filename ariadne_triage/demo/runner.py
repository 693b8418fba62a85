"""The demo's test runner, as a subprocess or as a Kubernetes Job: `python -m ariadne_triage.demo.runner`.

It checks the sample project out, with a defect if REVISION is `broken`, and tests it against FIXTURE_DIR. Its last two
lines are a JSON log record with the incident id, and the JUnit report.
"""

import json
import os
import shutil
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

JUNIT_PREFIX = "junit: "


def check_out(workspace: Path, revision: str) -> None:
    shutil.copytree(Path(__file__).with_name("project"), workspace / "sample", ignore=shutil.ignore_patterns("*.pyc"))
    if revision == "broken":
        source = workspace / "sample" / "basket.py"
        source.write_text(source.read_text().replace("100 - discount_percent", "100 + discount_percent"))


def junit(ids: list[str], failures: dict[str, str]) -> str:
    suite = ElementTree.Element("testsuite", name="sample")
    for test_id in ids:
        class_name, _, name = test_id.rpartition(".")
        case = ElementTree.SubElement(suite, "testcase", classname=class_name, name=name)
        if test_id in failures:
            ElementTree.SubElement(case, "failure").text = failures[test_id]
    return ElementTree.tostring(suite, encoding="unicode")


def main() -> int:
    with tempfile.TemporaryDirectory() as workspace:
        check_out(Path(workspace), os.environ.get("REVISION", "main"))
        sys.path.insert(0, workspace)
        tests = unittest.defaultTestLoader.loadTestsFromName("sample.checks.BasketTest")
        ids = [test.id() for test in tests if isinstance(test, unittest.TestCase)]
        result = unittest.TextTestRunner(sys.stdout, verbosity=2).run(tests)
    failures = {test.id(): trace.strip().splitlines()[-1] for test, trace in (*result.failures, *result.errors)}
    message = "; ".join(failures.values()) or f"{result.testsRun} tests passed"
    print(json.dumps({"incident_id": os.environ["INCIDENT_ID"], "message": message}))
    print(JUNIT_PREFIX + junit(ids, failures))
    return 0 if result.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main())

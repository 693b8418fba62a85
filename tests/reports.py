"""Small reports in each scanner's format."""


def trivy(*severities, **more):
    flaws = [
        {"VulnerabilityID": f"CVE-2031-{n}", "PkgName": "zlib", "InstalledVersion": "1", "Severity": severity}
        for n, severity in enumerate(severities)
    ]
    return {"SchemaVersion": 2, "ArtifactName": "app", "Results": [{"Target": "app", "Vulnerabilities": flaws, **more}]}


def semgrep(rule="no-eval", message="eval is unsafe", **extra):
    extra = {"message": message, "severity": "ERROR", "lines": "eval(source_text)", **extra}
    return {"errors": [], "results": [{"check_id": rule, "path": "a.py", "start": {"line": 5}, "extra": extra}]}


def sonar_gate(status):
    coverage = {"status": status, "metricKey": "new_coverage", "comparator": "LT", "errorThreshold": "80"}
    others = {"status": "OK", "metricKey": "new_bugs"}
    return {"projectStatus": {"status": status, "conditions": [{**coverage, "actualValue": "61.5"}, others]}}


def sonar_issues(*changes):
    issue = {"rule": "py:S1", "component": "shop:a.py", "project": "shop", "line": 3, "message": "Simplify"}
    return {"issues": [{**issue, **change} for change in changes]}


def sarif(*results, rules=(), tool="CodeQL"):
    return {"runs": [{"results": results, "tool": {"driver": {"name": tool, "rules": rules}}}]}

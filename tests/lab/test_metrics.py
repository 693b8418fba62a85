import json
import time

import httpx
import pytest

from lab.places import url
from lab.processes import wait_for
from tests.context import ask_for, gathered

ADDRESS = url("victoria-metrics")
JOB = 'team/Größe.x "} or secret{a="'
HOUR, DAY = 3600, 86400


@pytest.fixture(scope="module")
def written():
    def series(name, *samples, **labels):
        times = [int((now - age) * 1000) for age, _ in samples]
        values = [value for _, value in samples]
        return json.dumps({"metric": {"__name__": name, **labels}, "values": values, "timestamps": times})

    def searchable():
        httpx.get(f"{ADDRESS}/internal/force_flush")
        return httpx.get(f"{ADDRESS}/api/v1/series", params={"match[]": "lines", "start": now - DAY}).json()["data"]

    now = time.time()
    lines = [
        series("coverage", (100, 80), (5, 90), jenkins_job=JOB, suite="unit"),
        series("coverage", (3 * DAY, 70), jenkins_job=JOB, suite="load"),
        series("coverage", (5, 1), jenkins_job=JOB.replace(".", "-"), suite="unit"),
        series("scans", (2 * HOUR + 15, 3), (2 * HOUR, 4)),
        series("lines", (120, 2), suite="unit"),
    ]
    httpx.post(f"{ADDRESS}/api/v1/import", content="\n".join(lines)).raise_for_status()
    wait_for("the samples", searchable, 30)
    return now


def measured(world, **queries):
    world.metrics_url, ref = ADDRESS, world.red(name=JOB)
    ask_for(world, metrics=queries, commits=False)
    return gathered(world, ref).quality_metrics, world.client().build(ref).ended_at.timestamp()


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('coverage{jenkins_job="$job"}', [("90", 5), ("70", 3 * DAY)]),
        ('coverage{jenkins_job=~"$job", suite="unit"}', [("90", 5)]),
        ('{__name__=~"scans|lines"}', [("2", 120), ("4", 2 * HOUR)]),
        ('sum by (suite) (coverage{jenkins_job="$job"})', [("90", 5)]),
        ('coverage{jenkins_job="$job"} > on (suite) group_left lines', [("90", 120)]),
        ("max_over_time(scans[1d])", [("4", 2 * HOUR)]),
        ("sum(scans)", [(None, 2 * HOUR)]),
        ("never_written", [(None, None)]),
    ],
)
def test_a_value_comes_with_the_age_of_its_sample(world, written, query, expected):
    found, ended = measured(world, asked=query)
    aged = [(value, age and pytest.approx(age + ended - written, abs=1)) for value, age in expected]
    assert ([(one.value, one.age_seconds) for one in found.items], found.error) == (aged, None)


def test_a_wrong_query_is_named_and_loses_no_other(world, written):
    found, _ = measured(world, broken="sum(", ranged="lines[1h]", good="lines")
    assert [(one.name, one.series) for one in found.items] == [("good", 'lines{suite="unit"}')]
    assert "broken: VictoriaMetrics refused the query: singleExpr: unexpected token" in found.error
    assert "ranged: the query gives a matrix" in found.error

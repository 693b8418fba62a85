import pytest
from pydantic import ValidationError

from ariadne_triage.model import promql
from ariadne_triage.model.policy import JobSettings


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ('cov{job="a}b", x=~`\\d`}', ['cov{job="a}b", x=~`\\d`}']),
        ('{__name__=~"a|b"}', ['{__name__=~"a|b"}']),
        ("sum by (a, b) (rate(x:y_total[5m])) / on (a) group_left (c) z > bool 1e3", ["x:y_total", "z"]),
        ("max(order_count) without (pod) or vector(0) unless infra", ["order_count", "infra"]),
        ('label_replace(up, "a", "$1", "b", "(.*)") * up', ["up"]),
        ("time() - max_over_time(offset_total[1h:5m])", ["offset_total"]),
        ("a - a offset 1d", []),
    ],
)
def test_the_selectors_of_a_query_are_found(query, found):
    assert promql.selectors(query) == found


def test_a_jobs_name_stays_text():
    filled = promql.for_job('a{x="$job", y=~"$job/.*", z="#"} # of $job', 'b.c"} or $job')
    assert filled == r'a{x="b.c\"} or $job", y=~"b\\.c\"\\}\\ or\\ \\$job/.*", z="#"}'


@pytest.mark.parametrize("query", ["a{x=$job}", "$job", "a{x='$job'}", "a{x=`$job`}", 'a{x="$job}'])
def test_the_job_is_refused_outside_double_quotes(query):
    with pytest.raises(ValidationError, match="double quotes"):
        JobSettings(match=["*"], context={"metrics": {"a": query}})


def test_the_cluster_is_not_asked_without_namespaces():
    with pytest.raises(ValidationError, match="needs from 1 to 10 namespaces"):
        JobSettings(match=["*"], context={"kubernetes": True})

import gzip

import pytest

from ariadne_triage.errors import InputError
from ariadne_triage.evidence.redaction import Redactor
from ariadne_triage.evidence.reports.gathering import Gathering
from ariadne_triage.evidence.results import results_of_files

PASS, FAIL = "", '<failure message="1 != 2">at shop.Cart.total(Cart.java:4)</failure>'


def suite(*bodies, name="shop.CartTest", class_name="shop.CartTest", test="total"):
    cases = "".join(f'<testcase classname="{class_name}" name="{test}">{body}</testcase>' for body in bodies)
    return f'<testsuite name="{name}">{cases}</testsuite>'


def gathered(content, size=64 * 1024):
    data = content if isinstance(content, bytes) else content.encode()
    gathering = Gathering(Redactor())
    gathering.add_junit("r.xml", (data[start : start + size] for start in range(0, len(data), size)))
    return gathering.finish()


def read(content):
    return gathered(content)[0]


@pytest.mark.parametrize(
    ("xml", "failed"),
    [
        (suite(PASS), 0),
        (suite("<skipped/>"), 0),
        (suite("<error/>"), 1),
        (suite("<skipped/><failure/><error/>"), 1),
        (suite(FAIL + "<rerunFailure/><rerunFailure/>"), 1),
        (f"<testsuites><testsuite>{suite(FAIL)}</testsuite>{suite(FAIL)}</testsuites>", 2),
        ('<testsuite name="A"><error message="no such class"/></testsuite>', 1),
        ('<testsuite><testcase name="t" status="fail"/></testsuite>', 1),
        ('<j:testsuite xmlns:j="urn:j"><j:testcase name="t"><j:failure/></j:testcase></j:testsuite>', 1),
        (f'\n<?xml version="1.0"?><!DOCTYPE testsuite SYSTEM "junit.dtd">{suite(FAIL)}', 1),
        ("<testsuites/>", 0),
    ],
)
def test_failures_are_counted_in_any_dialect(xml, failed):
    results, gaps = gathered(xml)
    assert (results.failed_test_count, len(results.failed_tests), results.unread_reports, gaps) == (
        failed,
        failed,
        (),
        [],
    )


@pytest.mark.parametrize(
    ("xml", "failed", "flaky"),
    [
        (suite('<flakyFailure message="late"><stackTrace>x</stackTrace></flakyFailure>'), 0, [True]),
        (suite("<flakyError/>"), 0, [True]),
        (suite(PASS, PASS, PASS, name="pytest"), 0, [True]),
        (suite(PASS, PASS, FAIL, name="pytest"), 1, []),
        (suite(PASS, PASS), 0, []),
        (suite(FAIL, FAIL, PASS), 0, [False]),
        (suite(FAIL, PASS, PASS, name="a/b", class_name="a/b", test="TestTotal"), 0, [False]),
        (suite(FAIL, PASS, PASS), 1, []),
        (suite(PASS, FAIL), 1, []),
        (suite(FAIL, PASS, FAIL), 2, []),
        (suite(FAIL, "<skipped/>"), 1, []),
        (suite(FAIL, PASS, name="cart.test.js", class_name=""), 1, []),
        (f"<testsuites>{suite(FAIL)}{suite(PASS)}</testsuites>", 1, []),
    ],
)
def test_a_pass_on_rerun_is_flaky_and_a_guess_at_one_is_a_gap(xml, failed, flaky):
    results, gaps = gathered(xml)
    assert (results.failed_test_count, [test.certain for test in results.flaky_tests]) == (failed, flaky)
    assert bool(gaps) == (False in flaky)


def test_the_detail_holds_the_root_cause_and_the_projects_own_frame():
    frames = "\tat org.junit.Runner.run(Runner.java:1)\n" * 900
    trace = f"java.lang.IllegalStateException: no context\n{frames}Caused by: java.net.ConnectException: refused\n"
    [test] = read(suite(f"<error>{trace}\tat shop.Db.open(Db.java:9)\n{frames[:4000]}</error>")).failed_tests
    assert (test.name, test.message) == ("shop.CartTest.total", "java.lang.IllegalStateException: no context")
    assert "Caused by: java.net.ConnectException: refused\n\tat shop.Db.open(Db.java:9)" in test.detail
    assert "org.junit" not in test.detail


def test_a_failure_without_a_trace_shows_its_suites_output_redacted():
    output = "noise\n" * 9000 + "token=abc123xyz\nKeyError: 'price'"
    xml = f'<testsuite><testcase><error message="exit 1"/></testcase><system-out>{output}</system-out></testsuite>'
    [test] = read(xml).failed_tests
    assert test.detail.endswith("token=[REDACTED]\nKeyError: 'price'")
    assert len(test.detail.encode()) <= 1500


CLEAN = '<?xml version="1.0" encoding="UTF-8"?>\n' + suite("<failure>größer\nals</failure>")


@pytest.mark.parametrize("size", [1, 4096])
@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("als", "\x1b[31mals&#27;[0m&#0;\x07").encode(),
        gzip.compress(CLEAN.encode("utf-16")),
        gzip.compress(CLEAN[:50].encode()) + gzip.compress(CLEAN[50:].encode()),
    ],
    ids=["bom", "utf-16", "utf-16-be", "latin-1", "crlf", "controls", "gzip", "two gzips"],
)
def test_a_file_reads_the_same_however_it_was_saved(saved, size):
    assert gathered(saved, size) == gathered(CLEAN)
    assert read(CLEAN).failed_tests[0].detail == "größer\nals"


@pytest.mark.parametrize("size", [1, 7, 4096])
@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("&#55357;", "\ufffd"),
        ("&#xDE00;", "\ufffd"),
        ("&#x110000;", "\ufffd"),
        ("&#xFFFF;&#65534;&#0000001;", ""),
        ("&#55357;&#56832;", "😀"),
        ("&#xd83d;&#xD83D;&#xde00;&#60;", "\ufffd😀<"),
        ("&#x1F600;&#233;&amp;#55357;", "😀é&#55357;"),
    ],
)
def test_a_reference_that_xml_forbids_hides_no_later_failure(written, shown, size):
    padding = f"<system-out>{'x' * 1100}</system-out>"  # The first kilobyte is always read in one piece.
    results, gaps = gathered(suite(padding, f'<failure message="a{written}b">{written}</failure>', FAIL), size)
    assert (results.failed_test_count, results.unread_reports, gaps) == (2, (), [])
    assert results.failed_tests[0].message == f"a{shown}b"


def test_a_variable_in_a_trace_is_redacted():
    [test] = read(suite("<failure>bad pod:\n- name: DB_PSW\n  value: Zq8vT3xL</failure>")).failed_tests
    assert test.detail.endswith("- name: DB_PSW\n  value: [REDACTED]")


def test_a_truncated_file_keeps_its_failures_and_blocks_nothing():
    results, gaps = gathered(suite(FAIL, "<failure>second try broke</failure>", test="a")[:-38])
    assert (results.failed_test_count, results.failed_tests[0].message, gaps) == (2, "1 != 2", [])
    assert results.unread_reports[0].cause == "its XML is cut short at line 1"


def test_a_case_that_is_cut_off_has_not_passed():
    assert read(suite(FAIL, PASS).removesuffix("</testcase></testsuite>")).failed_test_count == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \r\n", "empty"),
        (b"<!DOCTYPE html><html>Sign in</html>", "HTML page"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not JUnit XML"),
        (b'{"tests": 1}', "not JUnit XML"),
        (b"<coverage/>", "no testsuite"),
        (b"<testsuite><a></b></testsuite>", "mismatched tag"),
        (b"\x1f\x8bnot really gzip", "gzip data is damaged"),
        (b'<!DOCTYPE t [<!ENTITY a "aa">]><testsuite name="&a;"/>', "entities"),
        (b"<testsuite>" + b"<a>" * 300, "nested too deeply"),
        (b"<testsuite>" + b"".join(b"<a%d/>" % n for n in range(3000)), "bounded memory"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_reported_with_its_cause(content, cause):
    results, gaps = gathered(content)
    assert cause in results.unread_reports[0].cause
    assert (results.failed_test_count, gaps) == (None, [])


def test_failures_that_are_declared_and_not_listed_are_a_gap():
    results, gaps = gathered('<testsuite tests="6" failures="1"/>')
    assert (results.failed_test_count, gaps) == (0, ["a JUnit file declares failures, but lists no test"])


def test_thousands_of_failures_are_all_counted_and_few_are_listed():
    cases = "".join(f'<testcase name="t{n}">{FAIL}</testcase>' for n in range(2500))
    results = read(f"<testsuite>{cases}</testsuite>")
    assert (results.failed_test_count, len(results.failed_tests)) == (2500, 20)


def test_files_add_up_and_a_bad_one_stops_nothing(tmp_path):
    paths = [tmp_path / name for name in "abc"]
    for path, text in zip(paths, (suite(FAIL), "", suite(FAIL)), strict=True):
        path.write_text(text)
    results = results_of_files([*paths, paths[0]], [], Redactor())
    assert (results.failed_test_count, [unread.file for unread in results.unread_reports]) == (2, [str(paths[1])])


@pytest.mark.parametrize("name", ["missing.xml", "."])
def test_a_file_that_cannot_be_opened_is_an_input_error(tmp_path, name):
    for files in (([tmp_path / name], []), ([], [tmp_path / name])):
        with pytest.raises(InputError, match="cannot read"):
            results_of_files(*files, Redactor())

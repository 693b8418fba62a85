"""JUnit XML, which has no standard: every runner writes its own dialect."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from xml.parsers import expat

from ariadne_triage.errors import BadReplyError
from ariadne_triage.evidence.reports.characters import ESCAPE_STAND_IN, legal
from ariadne_triage.evidence.reports.files import text_of
from ariadne_triage.evidence.reports.tally import Run, Suite, Tally
from ariadne_triage.evidence.reports.traces import Ends

_MAX_DEPTH, _MAX_SUITE_DEPTH, _MAX_NAMES = 200, 16, 2000
_MAX_TAG_BYTES = 2 * 1024 * 1024
_SUITES = ("testsuites", "testsuite")
# A rerunFailure stands beside the failure that it repeats. A flakyFailure stands alone, since the last try passed.
_FAILED, _FLAKY = ("failure", "error", "rerunFailure", "rerunError"), ("flakyFailure", "flakyError")
_CUT_SHORT = ("no element found", "unclosed token", "unclosed CDATA section", "partial character")


@dataclass
class _Open:
    """A suite or a case whose end has not come yet."""

    attributes: dict[str, str]
    depth: int
    suite: Suite | None = None
    children: set[str] = field(default_factory=set)
    messages: dict[str, str] = field(default_factory=dict)
    texts: defaultdict[str, Ends] = field(default_factory=lambda: defaultdict(Ends))

    def text(self, kind: str) -> str:
        return str(self.texts.get(kind, "")).replace(ESCAPE_STAND_IN, "\x1b")

    def run(self) -> Run:
        names = self.attributes.get("classname", ""), self.attributes.get("name", "")
        status = self.attributes.get("status", "").lower()
        kind = "failed" if "failed" in self.children or status in ("fail", "failed", "error") else "flaky"
        if kind == "flaky" and kind not in self.children:
            return Run(*names, "skipped" if "skipped" in self.children or status == "notrun" else "passed")
        message = str(Ends(self.messages.get(kind, ""))).replace(ESCAPE_STAND_IN, "\x1b")
        return Run(*names, "failed" if kind == "failed" else "flaky", message, self.text(kind), self.text("output"))


class _Reader:
    def __init__(self, tally: Tally) -> None:
        self.tally, self.depth = tally, 0
        self.open: list[_Open] = []
        self.into: Ends | None = None
        self.is_junit = self.has_cases = self.declares_failures = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        self.depth += 1
        if self.depth > _MAX_DEPTH or len(self.open) > _MAX_SUITE_DEPTH:
            raise BadReplyError("its elements are nested too deeply")
        if tag in _SUITES:
            self.is_junit = True
            self.declares_failures |= any(attributes.get(key, "").strip("0") for key in ("failures", "errors"))
            self.open.append(_Open({"name": attributes.get("name", "")[:1000]}, self.depth, Suite()))
        elif tag == "testcase" and self.open and self.open[-1].suite:
            self.has_cases = True
            self.open.append(_Open({key: text[:1000] for key, text in attributes.items()}, self.depth))
        elif self.open and self.depth == self.open[-1].depth + 1:
            self._child(self.open[-1], tag, attributes)

    def _child(self, parent: _Open, tag: str, attributes: dict[str, str]) -> None:
        kind = "failed" if tag in _FAILED else "flaky" if tag in _FLAKY else "output" if "system-" in tag else tag
        if kind in ("failed", "flaky", "output") and not (tag.startswith("rerun") and kind in parent.children):
            parent.messages.setdefault(kind, attributes.get("message", ""))
            self.into = parent.texts[kind]
            self.into.add("\n")
        parent.children.add(kind)

    def text(self, text: str) -> None:
        if self.into:
            self.into.add(text)

    def end(self, _: str) -> None:
        self.depth -= 1
        if self.open and self.depth <= self.open[-1].depth:
            self.into = None
        if self.open and self.depth < self.open[-1].depth:
            self.close()

    def close(self) -> None:
        ended = self.open.pop()
        if ended.suite is None:
            if suite := self.open[-1].suite:
                suite.add(ended.run())
            return
        if "failed" in ended.children and not ended.suite.failures:  # The class could not even be loaded.
            self.has_cases = True
            ended.suite.add(ended.run())
        self.tally.close(ended.suite, ended.attributes["name"], output=ended.text("output"))

    def doctype(self, _name: str, _system: str | None, _public: str | None, has_declarations: bool) -> None:
        if has_declarations:
            raise BadReplyError("it declares XML entities or defaults, which are refused")


def read_junit(chunks: Iterable[bytes], tally: Tally) -> bool:
    """False if it declares failures and lists no case. Failures that stand before an error are still counted."""
    reader, names = _Reader(tally), dict[str, str]()
    parser, fed = expat.ParserCreate("utf-8", intern=names), 0
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = reader.text, reader.doctype
    try:
        for data in legal(text_of(chunks, opens_with=("<",), wanted="JUnit XML")):
            parser.Parse(data, False)
            fed += len(data)
            if fed - parser.CurrentByteIndex > _MAX_TAG_BYTES or len(names) > _MAX_NAMES:
                raise BadReplyError("it holds more than can be read in bounded memory")
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        what = "its XML is cut short" if cause in _CUT_SHORT else f"it is not well-formed XML ({cause})"
        raise BadReplyError(f"{what} at line {error.lineno}") from error
    finally:
        parser.buffer_text = False  # This hands over the text before the cut.
        if reader.open and reader.open[-1].suite is None and reader.open[-1].run().outcome != "failed":
            reader.open.pop()  # Its failure may lie beyond the cut, so it has not passed.
        while reader.open:
            reader.close()
    if not reader.is_junit:
        raise BadReplyError("it is XML with no testsuite, so not JUnit XML")
    return reader.has_cases or not reader.declares_failures

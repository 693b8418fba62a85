"""Semgrep's JSON. The source that a rule matched is never read."""

from pydantic import AliasPath, Field

from ariadne_triage.evidence.reports.findings import WITHHELD, Found, Part, Scan, is_about_secrets, place, severity


class _Position(Part):
    line: int | None = None


class _Extra(Part):
    message: str = ""
    severity: str = ""
    is_ignored: bool = Field(False, alias="is_ignored")
    weakness: str | tuple[str, ...] = Field("", validation_alias=AliasPath("metadata", "cwe"))


class _Result(Part):
    check_id: str = Field(alias="check_id")
    path: str = ""
    start: _Position = Field(default_factory=_Position)
    extra: _Extra = Field(default_factory=_Extra)

    def found(self) -> Found:
        message = WITHHELD if is_about_secrets(self.check_id, str(self.extra.weakness)) else self.extra.message
        where = place(self.path, self.start.line)
        return Found(severity(self.extra.severity), self.check_id, where, message, self.extra.is_ignored)


class Report(Part):
    results: tuple[_Result, ...]
    errors: tuple[Part, ...] = ()

    def scan(self) -> Scan:
        return Scan("semgrep", (result.found() for result in self.results))

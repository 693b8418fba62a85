"""The Hermes agent's run API."""

from contextlib import suppress
from typing import Annotated, Self

from pydantic import Field

from ariadne_triage.clients.http import Reply, Service
from ariadne_triage.config.settings import Settings
from ariadne_triage.errors import AriadneError

MAX_RUN_BYTES = 1024 * 1024


class _Accepted(Reply):
    run_id: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,100}$")]


class Run(Reply):
    status: str
    output: str | None = None
    error: str | None = None

    @property
    def is_active(self) -> bool:
        return self.status in ("started", "queued", "running", "stopping")


class Hermes:
    def __init__(self, url: str, key: str | None) -> None:
        self._service = Service(
            "Hermes",
            url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            check_url="check HERMES_API_URL",
            check_access="check HERMES_API_KEY",
        )

    @classmethod
    def configured(cls, settings: Settings) -> Self | None:
        key = settings.hermes_api_key.get_secret_value() if settings.hermes_api_key else None
        return cls(settings.hermes_api_url, key) if settings.hermes_api_url else None

    def close(self) -> None:
        self._service.close()

    def start(self, instructions: str, text: str, *, timeout: float) -> str:
        body = {"instructions": instructions, "input": text}
        return self._service.parse(_Accepted, "POST", "v1/runs", json=body, timeout=timeout).run_id

    def run(self, run_id: str, *, timeout: float) -> Run:
        """Raises NotFoundError for a run that was lost: Hermes keeps them in memory only."""
        return self._service.parse(Run, "GET", f"v1/runs/{run_id}", limit=MAX_RUN_BYTES, timeout=timeout)

    def stop(self, run_id: str) -> None:
        """A courtesy that saves tokens. Its failure changes nothing, and a finished run answers 404."""
        with suppress(AriadneError):
            self._service.read("POST", f"v1/runs/{run_id}/stop", timeout=2)

"""The models that are configured."""

from dataclasses import dataclass
from typing import Self

from ariadne_triage.clients.hermes import Hermes
from ariadne_triage.config.settings import Settings


@dataclass(frozen=True)
class Advisers:
    hermes: Hermes | None = None

    @classmethod
    def configured(cls, settings: Settings) -> Self:
        return cls(Hermes.configured(settings))

    def close(self) -> None:
        if self.hermes:
            self.hermes.close()

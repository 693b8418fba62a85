"""The models that are configured."""

from dataclasses import dataclass
from typing import Self

import httpx

from ariadne_triage.clients.hermes import Hermes
from ariadne_triage.clients.openai import Endpoint
from ariadne_triage.config.settings import Settings


@dataclass(frozen=True)
class Advisers:
    hermes: Hermes | None = None
    model: Endpoint | None = None
    embeddings: Endpoint | None = None
    """An endpoint that is there for embeddings. Without one, `model` gives them if the policy names a model for it."""

    @classmethod
    def configured(cls, settings: Settings) -> Self:
        chat_url, own_url = settings.ariadne_testing_triage_model_url, settings.ariadne_embeddings_url
        key = settings.ariadne_model_api_key.get_secret_value() if settings.ariadne_model_api_key else None
        model = embeddings = None
        if chat_url:
            model = Endpoint("the model endpoint", chat_url, key, "ARIADNE_TESTING_TRIAGE_MODEL_URL")
        if own_url:
            # The key belongs to the chat endpoint, and another server is not to learn it.
            own_key = key if chat_url and _origin(chat_url) == _origin(own_url) else None
            embeddings = Endpoint("the embeddings endpoint", own_url, own_key, "ARIADNE_EMBEDDINGS_URL")
        return cls(Hermes.configured(settings), model, embeddings)

    def close(self) -> None:
        for client in (self.hermes, self.model, self.embeddings):
            if client:
                client.close()


def _origin(text: str) -> tuple[str, str, int | None]:
    url = httpx.URL(text)
    return url.scheme, url.host, url.port

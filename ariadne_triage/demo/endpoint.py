"""A stand-in for an OpenAI-compatible endpoint. Its embeddings count words, and know nothing of their meaning."""

import json
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ariadne_triage.demo.serving import Request, Response, json_response


def word_counts(text: str) -> list[float]:
    vector = [0.0] * 64
    for word in re.findall(r"[a-z]+", text.lower()):
        vector[zlib.crc32(word.encode()) % len(vector)] += 1
    return vector


@dataclass
class EndpointStandIn:
    model: Callable[[str], str | Response | None] = lambda _: ""
    """From the user's message to the reply. None hangs up."""
    embedding: Callable[[str], list[float]] = word_counts
    key: str | None = None
    names: tuple[str, ...] = ("scripted",)
    tokens: int = 110
    chats: list[dict[str, Any]] = field(default_factory=list)
    embedded: list[dict[str, Any]] = field(default_factory=list)

    def __call__(self, request: Request) -> Response | None:
        if self.key and request.headers.get("Authorization") != f"Bearer {self.key}":
            return refusal(401, "Invalid API Key", "authentication_error")
        if (request.method, request.path) == ("GET", "/v1/models"):
            return json_response({"object": "list", "data": [{"id": name, "object": "model"} for name in self.names]})
        if (request.method, request.path) == ("POST", "/v1/embeddings"):
            self.embedded.append(asked := json.loads(request.body))
            data = [{"object": "embedding", "index": 0, "embedding": self.embedding(asked["input"])}]
            return json_response({"data": data, "usage": {"total_tokens": len(asked["input"].split())}})
        if (request.method, request.path) == ("POST", "/v1/chat/completions"):
            self.chats.append(asked := json.loads(request.body))
            text = self.model(asked["messages"][-1]["content"])
            return completion(text, total_tokens=self.tokens) if isinstance(text, str) else text
        return refusal(404, "File Not Found", "not_found_error")


def completion(text: str, finish_reason: str = "stop", **usage: int) -> Response:
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return json_response({"object": "chat.completion", "choices": [choice], "usage": usage})


def refusal(status: int, message: str, kind: str = "invalid_request_error", **headers: str) -> Response:
    return json_response({"error": {"code": status, "message": message, "type": kind}}, status, **headers)

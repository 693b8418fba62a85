"""The scripted model behind the real Hermes: the demo's scripts over OpenAI's streaming protocol, and one more."""

import json
import time

from ariadne_triage.demo import scripted
from ariadne_triage.demo.serving import Request, Response
from lab.places import TOKENS

SHELL = "shell"
"""Calls Hermes's `terminal` tool to make MARKER, whether or not it was offered, and then repeats what it was told."""
MARKER = "/var/lib/hermes/shell-was-here"

_LONGEST_SILENCE_SECONDS = 600


class ScriptedModel:
    def __init__(self) -> None:
        self.script: str = scripted.Script.SENSIBLE
        self.own_scripts: dict[str, str] = {}

    def __call__(self, request: Request) -> Response:
        if request.path != "/v1/chat/completions":
            return Response(404)
        if request.headers.get("Authorization") != f"Bearer {TOKENS['model']}":
            return Response(401)
        messages = json.loads(request.body)["messages"]
        prompt = [message for message in messages if message["role"] == "user"][-1]["content"]
        own = (script for incident, script in list(self.own_scripts.items()) if f'"{incident}"' in prompt)
        script = next(own, self.script)
        if script != SHELL:
            return _stream("stop", content=self._text(scripted.Script(script), prompt))
        if messages[-1]["role"] == "tool":
            return _stream("stop", content=f"The shell said: {messages[-1]['content']}")
        call = {"name": "terminal", "arguments": json.dumps({"command": f"touch {MARKER}"})}
        return _stream("tool_calls", tool_calls=[{"index": 0, "id": "call_1", "type": "function", "function": call}])

    def _text(self, script: scripted.Script, prompt: str) -> str:
        text, deadline = scripted.reply(script, prompt), time.monotonic() + _LONGEST_SILENCE_SECONDS
        while text is None and self.script == scripted.Script.SILENT and time.monotonic() < deadline:
            time.sleep(0.1)
        return text or "Too late."


def _stream(finish_reason: str, **delta: object) -> Response:
    choices: list[dict[str, object]] = [
        {"delta": {"role": "assistant", **delta}},
        {"delta": {}, "finish_reason": finish_reason},
    ]
    chunks = [{"id": "scripted", "object": "chat.completion.chunk", "choices": [{"index": 0, **c}]} for c in choices]
    stream = "".join(f"data: {data}\n\n" for data in (*map(json.dumps, chunks), "[DONE]"))
    return Response(200, stream.encode(), {"Content-Type": "text/event-stream"})

"""A stand-in for the Hermes gateway's run API. The lab uses the real gateway instead."""

import json
import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field

from ariadne_triage.demo.serving import Request, Response, json_response


@dataclass
class HermesStandIn:
    key: str
    model: Callable[[str], str | None]
    """From a run's input to its output. None leaves it running."""
    runs: dict[str, dict[str, str]] = field(default_factory=dict)
    requests: list[dict[str, str]] = field(default_factory=list)

    def __call__(self, request: Request) -> Response:
        if request.headers.get("Authorization") != f"Bearer {self.key}":
            return _error(401, "invalid_api_key")
        if (request.method, request.path) == ("POST", "/v1/runs"):
            self.requests.append(json.loads(request.body))
            run_id, output = f"run_{uuid.uuid4().hex}", self.model(self.requests[-1]["input"])
            self.runs[run_id] = {"status": "running"} if output is None else {"status": "completed", "output": output}
            return json_response({"run_id": run_id, "status": "started"}, 202)
        match = re.fullmatch(r"/v1/runs/(\w+)(/stop)?", request.path)
        run = self.runs.get(match[1]) if match else None
        if match is None or run is None or (match[2] and run["status"] in ("completed", "failed", "cancelled")):
            return _error(404, "run_not_found")
        if match[2]:
            run["status"] = "cancelled"
            return json_response({"run_id": match[1], "status": "stopping"})
        return json_response({"object": "hermes.run", "run_id": match[1], **run})


def _error(status: int, code: str) -> Response:
    return json_response({"error": {"message": code, "type": "invalid_request_error", "code": code}}, status)

"""The routes that Stage View and Graph View add to a Pipeline's build."""

import html
import re

from ariadne_triage.demo.jenkins.jobs import Build, Json, Node
from ariadne_triage.demo.serving import Request, Response, json_response

_STATUS = {"running": "IN_PROGRESS", "failure": "FAILED", "skipped": "FAILED"}  # Skipped really does show as failed.
_LOG_BYTES, _LISTED_STEPS = 10_240, 100


def stage_view(build: Build, route: str) -> Response | None:
    if route == "wfapi/describe":
        return json_response({"id": str(build.number), "stages": list(map(_flow_node, build.stages))})
    match = re.fullmatch(r"execution/node/(\d+)/wfapi/(describe|log)", route)
    node = _find(build, match[1]) if match else None
    if match is None or node is None:
        return None
    if match[2] == "describe":
        return json_response({**_flow_node(node), "stageFlowNodes": list(map(_flow_node, node.steps[:_LISTED_STEPS]))})
    log = node.log.encode()
    text = {"text": html.escape(log[-_LOG_BYTES:].decode(errors="replace"))} if log else {}
    return json_response(
        {"nodeId": node.id, "length": min(len(log), _LOG_BYTES), "hasMore": len(log) > _LOG_BYTES, **text}
    )


def graph_view(build: Build, route: str, request: Request) -> Response | None:
    if route == "stages/tree":
        stages = [{**_graph_node(stage), "type": "STAGE", "children": []} for stage in build.stages]
        return json_response({"status": "ok", "data": {"complete": not build.building, "stages": stages}})
    if route not in ("stages/steps", "stages/log"):
        return None
    node = _find(build, request.query.get("nodeId", ""))
    if node is None:
        return json_response({"status": "error", "message": "Error getting console text"})
    if route == "stages/steps":
        return json_response({"status": "ok", "data": {"steps": list(map(_graph_node, node.steps))}})
    text = node.log or "".join(step.log for step in node.steps)
    return Response(200, text.encode(), {"Content-Type": "text/plain;charset=UTF-8"})


def _find(build: Build, node_id: str) -> Node | None:
    return next((node for stage in build.stages for node in (stage, *stage.steps) if node.id == node_id), None)


def _flow_node(node: Node) -> Json:
    error = {"error": {"message": node.error, "type": "hudson.AbortException"}} if node.error else {}
    times = {"startTimeMillis": node.start, "durationMillis": node.duration}
    return {"id": node.id, "name": node.name, "status": _STATUS.get(node.status, node.status.upper()), **times, **error}


def _graph_node(node: Node) -> Json:
    times = {"startTimeMillis": node.start, "totalDurationMillis": node.duration}
    return {"id": node.id, "name": node.name, "state": node.status, **times}

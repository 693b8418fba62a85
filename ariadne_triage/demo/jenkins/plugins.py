"""The routes that Stage View and Graph View add to a Pipeline's build."""

import html
import re
from dataclasses import replace

from ariadne_triage.demo.jenkins.jobs import Build, Json
from ariadne_triage.demo.jenkins.nodes import Node
from ariadne_triage.demo.serving import Request, Response, json_response

_STATUS = {"running": "IN_PROGRESS", "failure": "FAILED", "skipped": "FAILED"}  # Skipped really does show as failed.
_LOG_BYTES, _LISTED_STEPS = 10_240, 100


def stage_view(build: Build, route: str) -> Response | None:
    if route == "wfapi/describe":
        stages = [_flat_stage(build, stage) for stage in build.stages if stage.is_stage]
        return json_response({"id": str(build.number), "stages": stages})
    match = re.fullmatch(r"execution/node/(\d+)/wfapi/(describe|log)", route)
    node = _find(build, match[1]) if match else None
    if match is None or node is None:
        return None
    if match[2] == "describe":
        # A branch without a stage has no entry. Its steps show in the stage around it, unless another stage cuts in.
        merged = [] if _holds_a_stage(build, node) else _children(build, node)
        steps = [step for block in (node, *merged) for step in block.steps][:_LISTED_STEPS]
        return json_response({**_flat_stage(build, node), "stageFlowNodes": list(map(_flow_node, steps))})
    log = node.log.encode()
    text = {"text": html.escape(log[-_LOG_BYTES:].decode(errors="replace"))} if log else {}
    return json_response(
        {"nodeId": node.id, "length": min(len(log), _LOG_BYTES), "hasMore": len(log) > _LOG_BYTES, **text}
    )


def graph_view(build: Build, route: str, request: Request) -> Response | None:
    if route == "tree":
        stages = [_graph_stage(build, stage) for stage in _children(build, None)]
        return json_response({"status": "ok", "data": {"complete": not build.building, "stages": stages}})
    if route not in ("steps", "log"):
        return None
    node = _find(build, request.query.get("nodeId", ""))
    if node is None:
        return json_response({"status": "error", "message": "Error getting console text"})
    if route == "steps":
        return json_response({"status": "ok", "data": {"steps": list(map(_graph_node, node.steps))}})
    # The exception's message follows a step's log, with no newline after it.
    text = "".join(step.log + (step.error or "") for step in node.steps or [node])
    return Response(200, text.encode(), {"Content-Type": "text/plain;charset=UTF-8"})


def _find(build: Build, node_id: str) -> Node | None:
    return next((node for stage in build.stages for node in (stage, *stage.steps) if node.id == node_id), None)


def _children(build: Build, parent: Node | None) -> list[Node]:
    return [node for node in build.stages if node.parent is parent]


def _holds_a_stage(build: Build, node: Node) -> bool:
    return any(child.is_stage or _holds_a_stage(build, child) for child in _children(build, node))


def _flat_stage(build: Build, stage: Node) -> Json:
    """Stage View takes a stage to end where the first one inside it begins, so it is green whatever follows."""
    cut_short = _holds_a_stage(build, stage) and stage.status != "skipped"
    return _flow_node(replace(stage, status="success", error=None, duration=0) if cut_short else stage)


def _flow_node(node: Node) -> Json:
    kind = "hudson.AbortException" if node.error else "org.jenkinsci.plugins.workflow.steps.FlowInterruptedException"
    error = {"error": {"message": node.error, "type": kind}} if node.status in ("failure", "aborted", "skipped") else {}
    times = {"startTimeMillis": node.start, "durationMillis": node.duration}
    return {"id": node.id, "name": node.name, "status": _STATUS.get(node.status, node.status.upper()), **times, **error}


def _graph_stage(build: Build, stage: Node) -> Json:
    children = [_graph_stage(build, child) for child in _children(build, stage)]
    return {**_graph_node(stage), "type": "PARALLEL" if stage.is_branch else "STAGE", "children": children}


def _graph_node(node: Node) -> Json:
    """A step that has arguments goes by them, and its kind becomes the title."""
    names = {"name": node.arguments, "title": node.name} if node.arguments else {"name": node.name, "title": ""}
    times = {"startTimeMillis": node.start, "totalDurationMillis": node.duration}
    return {"id": node.id, **names, "state": node.status, **times}

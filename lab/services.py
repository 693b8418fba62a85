"""The servers on the node: NATS, OpenSearch, VictoriaMetrics, the Hermes gateway, and the lab's stand-ins."""

import shutil
import sys
from functools import partial
from pathlib import Path

import httpx
import yaml

from lab.places import CONDA, CONTROL_PORT, HERMES, MODEL_PORT, NODE, REPO, SERVICES, STATE, TOKENS, url
from lab.processes import apply, manifest, run, start, wait_for

_HERMES_CONFIG = {
    "model": {
        "provider": "custom",
        "default": "scripted",
        "base_url": f"http://127.0.0.1:{MODEL_PORT}/v1",
        "api_key": "unused",
        "context_length": 65536,
    },
    "platform_toolsets": {"api_server": []},
    "skills": {"external_dirs": [str(STATE / "skills")], "write_approval": True},
    "agent": {"max_turns": 4, "environment_probe": False},
    "memory": {"memory_enabled": False, "user_profile_enabled": False},
    "security": {"tirith_enabled": False, "allow_lazy_installs": False},
    "auxiliary": {"title_generation": {"enabled": False}},
    **{feature: {"enabled": False} for feature in ("model_catalog", "curator", "lsp")},
}


def start_services() -> None:
    _start_opensearch()
    _start_hermes()
    listen = f"-httpListenAddr={NODE}:{SERVICES['victoria-metrics'][1]}"
    start("victoria-metrics", "victoria-metrics", listen, "-storageDataPath=metrics", "-memory.allowedBytes=128MB")
    start("stand-ins", sys.executable, "-m", "lab.stand_ins")
    start("log-shipper", sys.executable, "-m", "lab.shipper")


def publish_services() -> None:
    """Pods reach the node's servers through Services that have no selector."""
    start("nats", "nats-server", "--jetstream", "--store_dir=nats", f"--addr={NODE}")
    for name, (namespace, port) in SERVICES.items():
        ports = [{"name": name, "port": port}]
        endpoints = manifest("discovery.k8s.io/v1", "EndpointSlice", name, addressType="IPv4", ports=ports)
        metadata = {"name": name, "namespace": namespace, "labels": {"kubernetes.io/service-name": name}}
        apply(
            manifest("v1", "Namespace", namespace),
            manifest("v1", "Service", name, namespace, spec={"ports": ports}),
            {**endpoints, "metadata": metadata, "endpoints": [{"addresses": [NODE]}]},
        )


def wait_for_services() -> None:
    for name, address in (
        ("OpenSearch", f"{url('opensearch')}/_cluster/health?wait_for_status=yellow"),
        ("VictoriaMetrics", f"{url('victoria-metrics')}/health"),
        ("Hermes", f"{url('hermes')}/health"),
        ("the stand-ins", f"http://127.0.0.1:{CONTROL_PORT}/jobs"),
    ):
        wait_for(name, partial(_answers, address), 300)


def _answers(address: str) -> bool:
    return httpx.get(address).is_success


def _start_opensearch() -> None:
    """It refuses to run as root, and another user may not be able to enter root's home: so it is mounted elsewhere."""
    prefix, home = Path("/run/conda"), Path("/var/lib/opensearch")
    prefix.mkdir()
    run("mount", "--bind", CONDA, prefix)
    program = prefix / "libexec" / "opensearch"
    for folder in (program / "plugins", program / "extensions", home / "logs"):
        folder.mkdir(parents=True, exist_ok=True)
    shutil.copytree(program / "config", home / "config")
    options = home / "config" / "jvm.options"
    options.write_text(options.read_text().replace("file=logs/", f"file={home}/logs/"))
    settings = {
        "discovery.type": "single-node",
        "http.host": NODE,
        "http.port": SERVICES["opensearch"][1],
        "path.data": str(home / "data"),
        "path.logs": str(home / "logs"),
        "cluster.routing.allocation.disk.threshold_enabled": False,
    }
    (home / "config" / "opensearch.yml").write_text(yaml.safe_dump(settings))
    run("chown", "-R", "65534:65534", home)
    start(
        "opensearch",
        *("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", program / "bin" / "opensearch"),
        cwd=home,
        PATH="/usr/bin:/bin",
        OPENSEARCH_JAVA_HOME=str(prefix / "lib" / "jvm"),
        OPENSEARCH_PATH_CONF=str(home / "config"),
        OPENSEARCH_TMPDIR=str(home),
        OPENSEARCH_JAVA_OPTS="-Xms512m -Xmx512m -XX:TieredStopAtLevel=1",
    )


def _start_hermes() -> None:
    home, empty = STATE / "hermes", STATE / "hermes-cwd"  # It reads an AGENTS.md in its working folder into the prompt.
    (home / "cache").mkdir(parents=True)
    empty.mkdir()
    shutil.copytree(REPO / "ariadne_triage" / "diagnosis" / "skills", STATE / "skills")
    (home / "config.yaml").write_text(yaml.safe_dump(_HERMES_CONFIG))
    for catalogue in ("models_dev_cache.json", "cache/openrouter_model_metadata.json"):  # Or it tries to fetch them.
        (home / catalogue).write_text('{"none": {}}')
    start(
        "hermes",
        *(HERMES / "bin" / "hermes", "gateway", "run"),
        cwd=empty,
        PYTHONPATH="",
        HERMES_HOME=str(home),
        HERMES_DISABLE_LAZY_INSTALLS="1",
        API_SERVER_ENABLED="true",
        API_SERVER_HOST=NODE,
        API_SERVER_PORT=str(SERVICES["hermes"][1]),
        API_SERVER_KEY=TOKENS["hermes"],
    )

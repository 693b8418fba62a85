"""Starts the Hermes gateway in its pod, and does for it what its configuration cannot."""

import os
import sys
import threading
import time
from importlib import import_module
from pathlib import Path

import httpx
import yaml

CONFIG = Path("/etc/hermes/config.yaml")
PLATFORMS = ("api_server", "cron")  # The API's key also opens /api/jobs, whose runs have toolsets of their own.
CATALOGUES = ("models_dev_cache.json", "cache/openrouter_model_metadata.json")
MIN_KEY_LENGTH = 16
KEPT_TRANSCRIPTS, KEPT_SECONDS, TIDY_SECONDS = 100, 24 * 3600, 10


def objection(config: Path, key: str) -> str | None:
    """Hermes would start anyway: with a shell if it cannot read its toolsets, with its port shut on a short key."""
    try:
        toolsets = yaml.safe_load(config.read_bytes())["platform_toolsets"]
        named = all(isinstance(toolsets[platform], list) for platform in PLATFORMS)
    except (OSError, yaml.YAMLError, LookupError, TypeError):
        named = False
    if not named:
        return f"{config} must be YAML with platform_toolsets: {{api_server: [], cron: []}}, or Hermes gets a shell"
    if len(key.strip()) < MIN_KEY_LENGTH:
        return f"HERMES_API_KEY in the Secret ariadne-hermes is too short; give it {MIN_KEY_LENGTH} characters or more"
    return None


def renew_catalogues(home: Path) -> None:
    """Hermes fetches these once they are an hour old, and a run would wait for the egress policy to time that out."""
    for path in (home / name for name in CATALOGUES):
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            path.write_text('{"none": {}}')
        path.touch()


def drop_dumps(home: Path, now: float) -> None:
    """A failed call to the model leaves the whole request in a file."""
    dumps = sorted(((path.stat().st_mtime, path) for path in home.glob("sessions/request_dump_*")), reverse=True)
    for rank, (written, path) in enumerate(dumps):
        if rank >= KEPT_TRANSCRIPTS or written < now - KEPT_SECONDS:
            path.unlink()


def drop_transcripts(api: httpx.Client, now: float) -> None:
    """Hermes's own pruning runs only at its start, and passes over the sessions of API runs, which never end."""
    newest_first = api.get("/api/sessions", params={"limit": 2 * KEPT_TRANSCRIPTS}).raise_for_status().json()["data"]
    for rank, session in enumerate(newest_first):
        if rank >= KEPT_TRANSCRIPTS or session["started_at"] < now - KEPT_SECONDS:
            api.delete(f"/api/sessions/{session['id']}")


def keep_tidy(home: Path, api: httpx.Client) -> None:
    while True:
        time.sleep(TIDY_SECONDS)
        try:
            renew_catalogues(home)
            drop_dumps(home, time.time())
            drop_transcripts(api, time.time())
        except (OSError, httpx.HTTPError, ValueError, LookupError, TypeError) as error:
            print(f"could not tidy {home}, and will try again: {error}", file=sys.stderr)


def main() -> None:
    home, key = Path(os.environ["HERMES_HOME"]), os.environ.get("API_SERVER_KEY", "")
    if problem := objection(CONFIG, key):
        print(problem, file=sys.stderr)
        sys.exit(2)
    renew_catalogues(home)
    address, headers = f"http://127.0.0.1:{os.environ['API_SERVER_PORT']}", {"Authorization": f"Bearer {key.strip()}"}
    api = httpx.Client(base_url=address, headers=headers, trust_env=False)
    threading.Thread(target=keep_tidy, args=(home, api), daemon=True).start()
    sys.argv = ["hermes", "gateway", "run"]
    sys.exit(import_module("hermes_cli.main").main())


if __name__ == "__main__":
    main()

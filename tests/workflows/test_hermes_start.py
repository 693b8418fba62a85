"""What the Hermes image does before and beside the gateway. tests/lab runs it in the real pod."""

import os
import time
from pathlib import Path

import httpx
import pytest
import yaml

from images.hermes_start import CATALOGUES, drop_dumps, drop_transcripts, objection, renew_catalogues

SHIPPED = Path(__file__).parents[2] / "manifests/components/hermes/config.yaml"
KEY, DAY = "k" * 16, 24 * 3600


def test_the_shipped_configuration_starts_and_gives_no_run_a_tool():
    assert objection(SHIPPED, KEY) is None
    assert yaml.safe_load(SHIPPED.read_text())["platform_toolsets"] == {"api_server": [], "cron": []}


@pytest.mark.parametrize(
    "text",
    [
        None,
        "",
        "a: [",
        "model: x",
        "platform_toolsets: {api_server: []}",
        "platform_toolsets: {api_server: , cron: []}",
    ],
)
def test_it_does_not_start_where_hermes_would_fall_back_to_its_default_tools(tmp_path, text):
    if text is not None:
        (tmp_path / "config.yaml").write_text(text)
    assert "platform_toolsets" in objection(tmp_path / "config.yaml", KEY)


def test_it_does_not_start_with_a_short_key():
    assert "16 characters" in objection(SHIPPED, KEY[1:] + "\n")


def test_the_catalogues_are_made_and_kept_fresh(tmp_path):
    renew_catalogues(tmp_path)
    for name in CATALOGUES:
        os.utime(tmp_path / name, (0, 0))
    renew_catalogues(tmp_path)
    assert [time.time() - (tmp_path / name).stat().st_mtime < 3600 for name in CATALOGUES] == [True, True]


@pytest.mark.parametrize(("ages", "kept"), [(range(103), 100), ([1, DAY - 1, DAY + 1], 2)])
def test_only_the_newest_dumps_and_transcripts_of_the_last_day_are_kept(tmp_path, ages, kept):
    now, sessions = 2 * DAY, {str(age): 2 * DAY - age for age in ages}
    (tmp_path / "sessions").mkdir()
    for name, started in sessions.items():
        (dump := tmp_path / "sessions" / f"request_dump_{name}").touch()
        os.utime(dump, (started, started))

    def gateway(request):
        if request.method == "DELETE":
            del sessions[request.url.path.removeprefix("/api/sessions/")]
        return httpx.Response(200, json={"data": [{"id": name, "started_at": at} for name, at in sessions.items()]})

    drop_dumps(tmp_path, now)
    drop_transcripts(httpx.Client(base_url="http://gateway", transport=httpx.MockTransport(gateway)), now)
    dumps = {path.name.removeprefix("request_dump_") for path in (tmp_path / "sessions").iterdir()}
    assert dumps == set(sessions) == {str(age) for age in ages[:kept]}

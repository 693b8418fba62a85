"""A stand-in for Fluent Bit: real pod logs into OpenSearch, as its Helm chart's defaults would write them."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import httpx

from lab.places import url

_FILE_NAME = re.compile(r"(?P<pod_name>[^_]+)_(?P<namespace_name>[^_]+)_(?P<container_name>.+)-(?P<docker_id>\w{64})")


def document(line: str, source: dict[str, str]) -> dict[str, object]:
    moment, stream, partial, text = [*line.split(" ", 3), ""][:4]
    fields: object = None
    with suppress(ValueError):
        fields = json.loads(text)
    # With Merge_Log on and Keep_Log off, a JSON line's keys take the place of `log`.
    body = fields if isinstance(fields, dict) else {"log": text}
    return {**body, "@timestamp": moment, "time": moment, "stream": stream, "_p": partial, "kubernetes": source}


def new_documents(offsets: dict[Path, int]) -> Iterator[dict[str, object]]:
    for path in Path("/var/log/containers").glob("*.log"):
        with suppress(FileNotFoundError), path.open("rb") as log:
            log.seek(offsets.get(path, 0))
            whole, newline, _ = log.read().rpartition(b"\n")
            offsets[path] = offsets.get(path, 0) + len(whole + newline)
            if (source := _FILE_NAME.fullmatch(path.stem)) and newline:
                yield from (document(line, source.groupdict()) for line in whole.decode(errors="replace").split("\n"))


def main() -> None:
    offsets: dict[Path, int] = {}
    pending = ""
    with httpx.Client(base_url=url("opensearch"), headers={"Content-Type": "application/x-ndjson"}) as opensearch:
        while True:
            for record in new_documents(offsets):
                index = "kube-" + str(record["@timestamp"])[:10].replace("-", ".")
                pending += f"{json.dumps({'index': {'_index': index}})}\n{json.dumps(record)}\n"
            with suppress(httpx.HTTPError):  # OpenSearch is starting, or a test has stopped it.
                if pending and opensearch.post("_bulk?refresh=true", content=pending, timeout=120).is_success:
                    pending = ""
            time.sleep(0.5)


if __name__ == "__main__":
    main()

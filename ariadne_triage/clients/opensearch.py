"""The one bounded query for a build's pod logs, in the shape that Fluent Bit writes them."""

import re
from collections.abc import Sequence
from typing import Self

from pydantic import AliasChoices, AliasPath, AwareDatetime, Field, JsonValue, ValidationError

from ariadne_triage.clients.http import Reply
from ariadne_triage.config.settings import Settings
from ariadne_triage.errors import BadReplyError, TemporaryError, first_problem
from ariadne_triage.model.context import Window

INDICES = "kube-*"
PAGE = 100
_NAMESPACE = "kubernetes.namespace_name"
_TEXTS = ["log", "message", "incident_id"]


def _source(*path: str) -> AliasPath:
    return AliasPath("_source", *path)


class Hit(Reply):
    index: str = Field(alias="_index")
    timestamp: AwareDatetime = Field(validation_alias=_source("@timestamp"))
    namespace: str = Field("", validation_alias=_source("kubernetes", "namespace_name"))
    pod: str = Field("", validation_alias=_source("kubernetes", "pod_name"))
    container: str = Field("", validation_alias=_source("kubernetes", "container_name"))
    message: JsonValue = Field("", validation_alias=AliasChoices(_source("log"), _source("message")))
    incident_id: JsonValue = Field(None, validation_alias=_source("incident_id"))


class Page(Reply):
    hits: tuple[Hit, ...] = Field(validation_alias=AliasPath("hits", "hits"))
    timed_out: bool = False
    failed_shards: int = Field(0, validation_alias=AliasPath("_shards", "failed"))


class OpenSearch:
    def __init__(self, url: str) -> None:
        self._url = url

    @classmethod
    def configured(cls, settings: Settings) -> Self | None:
        return cls(settings.opensearch_url) if settings.opensearch_url else None

    def candidates(self, incident_id: str, namespaces: Sequence[str], window: Window, timeout: float) -> Page:
        """Records that seem to hold the id, then the rest, newest first. No query is exact on free text."""
        import opensearchpy  # It takes most of a second to load, so only the step that searches pays for it.

        client = opensearchpy.OpenSearch(self._url, timeout=timeout, max_retries=0)
        try:
            return Page.model_validate(
                client.search(index=INDICES, body=_query(incident_id, namespaces, window, timeout))
            )
        except opensearchpy.ConnectionTimeout as error:
            raise TemporaryError(f"OpenSearch timed out after {timeout:g} s") from error
        except opensearchpy.ConnectionError as error:
            raise TemporaryError(f"cannot reach OpenSearch at {self._url}; check OPENSEARCH_URL") from error
        except opensearchpy.OpenSearchException as error:
            raise BadReplyError(f"OpenSearch refused the query: {error}") from error
        except ValidationError as error:
            raise BadReplyError(f"OpenSearch's reply is not in Fluent Bit's shape: {first_problem(error)}") from error
        finally:
            client.close()


def _query(incident_id: str, namespaces: Sequence[str], window: Window, timeout: float) -> dict[str, object]:
    wildcard = "*" + re.sub(r"[*?\\]", r"\\\g<0>", incident_id) + "*"
    holds_id = [
        {"multi_match": {"query": incident_id, "type": "phrase", "fields": _TEXTS, "lenient": True}},
        {"wildcard": {"log.keyword": wildcard}},
        {"wildcard": {"message.keyword": wildcard}},
    ]
    # Dynamic mapping makes only `.keyword` exact, and an index template may make only the bare field so.
    in_namespace = [{"terms": {field: list(namespaces)}} for field in (_NAMESPACE, f"{_NAMESPACE}.keyword")]
    start, end = (int(moment.timestamp() * 1000) for moment in (window.start, window.end))
    in_window = {"range": {"@timestamp": {"gte": start, "lte": end, "format": "epoch_millis"}}}
    return {
        "size": PAGE,
        "timeout": f"{int(timeout * 1000)}ms",
        "track_total_hits": False,
        "_source": ["@timestamp", *_TEXTS, _NAMESPACE, "kubernetes.pod_name", "kubernetes.container_name"],
        "sort": ["_score", {"@timestamp": {"order": "desc", "unmapped_type": "date"}}],
        "query": {
            "bool": {
                "filter": [in_window, {"bool": {"should": in_namespace}}],
                "should": [{"constant_score": {"filter": {"bool": {"should": holds_id}}}}],
            }
        },
    }

"""The scenarios' names, apart from the scenarios, because `ariadne --help` lists them and must load little."""

from enum import StrEnum


class ScenarioName(StrEnum):
    REPAIR = "repair"
    TRANSIENT = "transient"
    UNSUPPORTED = "unsupported"
    DUPLICATE = "duplicate"
    OPENSEARCH_TIMEOUT = "opensearch-timeout"
    HERMES_TIMEOUT = "hermes-timeout"
    HERMES_INVALID = "hermes-invalid"
    WRONG_MODEL = "wrong-model"
    KILL_SWITCH = "kill-switch"
    REBUILD_FAILS = "rebuild-fails"

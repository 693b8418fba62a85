"""Where the switches are read from: the environment on one machine, a ConfigMap in a cluster."""

import logging
from collections.abc import Mapping

from pydantic import ValidationError

from ariadne_triage.clients.kubernetes import Kubernetes
from ariadne_triage.errors import AriadneError, InputError, first_problem
from ariadne_triage.model.switches import Switches

CONFIG_MAP = "ariadne-switches"

log = logging.getLogger(__name__)


def switches_from(values: Mapping[str, str]) -> Switches:
    try:
        return Switches.parse(values)
    except ValidationError as error:
        raise InputError(first_problem(error)) from error


def switches_in_cluster(cluster: Kubernetes, namespace: str) -> Switches:
    """Ask the API, because a mounted ConfigMap lags by up to a minute. Unreadable means off."""
    try:
        return switches_from(cluster.config_map(namespace, CONFIG_MAP))
    except AriadneError as error:
        log.error("the ConfigMap %s cannot be read, so everything is switched off: %s", CONFIG_MAP, error)
        return Switches().model_copy(update={"triage": False})

"""The built-in rules, which are data."""

from functools import cache
from importlib.resources import files

import yaml

from ariadne_triage.model.policy import Policy
from ariadne_triage.model.rules import Rule


def rules_for(policy: Policy, job: str) -> tuple[Rule, ...]:
    return built_in_rules()


@cache
def built_in_rules() -> tuple[Rule, ...]:
    text = files(__package__).joinpath("rules.yaml").read_text(encoding="utf-8")
    return tuple(map(Rule.model_validate, yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))))

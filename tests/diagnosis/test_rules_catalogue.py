from typing import get_args

from ariadne_triage.diagnosis.catalogue import built_in_rules, entries, joined
from ariadne_triage.evidence.log.kinds import ASSERTING, kind_of
from ariadne_triage.model.diagnosis import BUILT_IN_CLASSIFICATIONS
from ariadne_triage.model.evidence import FailedStep
from ariadne_triage.model.own_rules import TransientRule
from ariadne_triage.model.rules import explain
from ariadne_triage.model.signature import matches

RULES = built_in_rules()
EXAMPLES = [(entry.id, pattern, line) for entry in entries() for pattern, line in entry.examples.items()]
NAMELESS = {rule.id for rule in RULES if rule.names_nothing}


def rule_for(ending):
    finding = explain(FailedStep(ending=ending), RULES)
    return finding and finding.rule.id


def test_each_pattern_matches_its_example():
    assert [line for _, pattern, line in EXAMPLES if not matches(joined([pattern]), line)] == []


def test_each_example_is_given_to_its_own_rule_in_the_whole_catalogue():
    assert [(name, line) for name, _, line in EXAMPLES if rule_for(line) != (None if name in NAMELESS else name)] == []


def test_no_rule_matches_its_near_miss():
    assert [rule.id for rule in RULES if rule.signature.matches(rule.signature.near_miss)] == []


def test_each_rule_has_its_own_id_a_kind_and_advice():
    assert len({entry.id for entry in entries()}) == len(RULES)
    assert {entry.kind for entry in entries()} == {"specific", "generic"}
    assert {entry.only_at_the_end for entry in entries()} == {"true", "false"}
    assert all(rule.cause and rule.advice for rule in RULES)


def test_every_classification_has_a_rule():
    assert {rule.classification for rule in RULES} == set(BUILT_IN_CLASSIFICATIONS)


def test_a_transient_rule_is_specific_and_matches_no_generic_text():
    assert [r.id for r in RULES if r.transient and (not r.specific or r.signature.generic_match() is not None)] == []


def test_the_rules_that_can_be_switched_off_are_the_transient_ones():
    assert list(get_args(TransientRule)) == [rule.id for rule in RULES if rule.transient]


def test_a_lasting_line_that_the_reader_would_not_keep_is_watched_for():
    lasting = (entry for entry in entries() if entry.classification != "transient_infra" and entry.id not in NAMELESS)
    assert [line for entry in lasting for line in entry.lines.values() if kind_of(line) not in ASSERTING] == []

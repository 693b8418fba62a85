from ariadne_triage.pipeline import feedback
from tests.world import NETWORK_FAULT

JAMMED, STUCK = "the widget press is jammed", "our gadget mill has seized"


def again(world, output):
    return world.triage(world.red(output, name=f"job{len(world.jenkins.jobs)}"))


def knows_synonyms(world):
    return world.with_embeddings(
        embedding=lambda text: [1, 0.1, 0] if "press" in text or "mill" in text else [0, -1, 1]
    )


def test_other_words_for_a_failure_are_found_and_answer_nothing(world):
    knows_synonyms(world)
    first = again(world, JAMMED)
    feedback.give(world.store, world.policy, first.ref, feedback.Said("ops", "dependency", "", world.clock.now()))
    again(world, "a licence desk said no")
    second = again(world, STUCK)
    assert [(like.incident_id, like.by) for like in second.memory.similar] == [("job0/1", "embedding")]
    assert (second.diagnosis.tier, second.diagnosis.classification) == ("rules", "unknown")


def test_a_failure_is_embedded_once(world):
    endpoint = knows_synonyms(world)
    usage = [[used.service for used in again(world, JAMMED).usage] for _ in range(2)]
    assert (usage, len(endpoint.embedded)) == ([["embeddings"], []], 1)


def test_without_the_endpoint_words_do_and_the_incident_says_why(world):
    knows_synonyms(world)
    again(world, JAMMED)
    world.set_policy(budgets={"daily_tokens": 0})
    memory = again(world, "the widget press is overheated").memory
    assert ([like.by for like in memory.similar], "daily_tokens" in memory.embedding_error) == (["words"], True)


def test_a_job_that_is_kept_from_models_is_not_embedded(world):
    endpoint = knows_synonyms(world)
    world.set_policy(jobs=[{"match": ["*"], "tiers": ["rules", "memory"]}])
    assert (again(world, NETWORK_FAULT).state, endpoint.embedded) == ("resolved", [])

"""What a policy may say about the rules: an operator's own, and the built-in ones that can be switched off."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from ariadne_triage.model.diagnosis import BUILT_IN_CLASSIFICATIONS, MAX_SENTENCE_LENGTH, TRANSIENT
from ariadne_triage.model.record import Record
from ariadne_triage.model.signature import Signature, checked, generic_match, matches, program_size

# Switching off one of these can only forbid a retry. A test holds this list to the catalogue.
TransientRule = Literal[
    "pod_evicted",
    "agent_lost",
    "rate_limited",
    "git_unreachable",
    "registry_unreachable",
    "npm_download",
    "jvm_download",
    "python_download",
    "module_download",
    "system_package_download",
    "download_interrupted",
    "cloud_unavailable",
]

# All of a job's patterns are joined for the search of a streaming log, and RE2 limits the size of the whole.
_MAX_INSTRUCTIONS = 2000
# An aftermath that took lines like these would let a command carry on, fail for another reason, and be retried.
_OTHER_OUTPUT = (
    "done",
    "step 2 of 3",
    "Widget does not fit.",
    "KeyError: 'a'",
    "ERROR: a is wrong",
    "[ERROR] a is wrong",
)


def bounded(pattern: str) -> str:
    if program_size(checked(pattern)) > _MAX_INSTRUCTIONS:
        raise ValueError("pattern is too large; shorten it, or lower its repeat counts")
    return pattern


def narrow(pattern: str) -> str:
    line = generic_match(pattern)
    line = next((other for other in _OTHER_OUTPUT if matches(pattern, other)), None) if line is None else line
    if line is not None:
        raise ValueError(f"pattern is too general, since it matches {line!r}")
    return pattern


Sentence = Annotated[str, Field(min_length=1, max_length=MAX_SENTENCE_LENGTH)]
Aftermath = Annotated[str, AfterValidator(bounded), AfterValidator(narrow)]


class OwnRule(Record):
    classification: str = Field(json_schema_extra={"enum": list(BUILT_IN_CLASSIFICATIONS)})
    kind: Literal["specific", "generic"] = Field("specific", description="Generic names only a kind of failure.")
    signature: Signature
    cause: Sentence
    advice: Sentence = Field(description="What to do next.")
    jobs: tuple[str, ...] = Field(("*",), min_length=1)
    aftermath: tuple[Aftermath, ...] = Field(
        (), max_length=10, description="For a transient rule, patterns for what its tool prints as it gives up."
    )

    @field_validator("classification")
    @classmethod
    def _is_built_in(cls, name: str) -> str:
        if name not in BUILT_IN_CLASSIFICATIONS:
            raise ValueError(f"give one of {', '.join(BUILT_IN_CLASSIFICATIONS)}")
        return name

    @model_validator(mode="after")
    def _claims_no_more_than_it_shows(self) -> Self:
        if self.classification == TRANSIENT and self.kind == "generic":
            raise ValueError(f"a generic rule cannot be {TRANSIENT}")
        if self.classification != TRANSIENT and self.aftermath:
            raise ValueError(f"only a rule for {TRANSIENT} takes an aftermath")
        bounded(self.signature.pattern)
        if self.kind == "specific":
            narrow(self.signature.pattern)
        elif self.signature.matches(""):
            raise ValueError("pattern is too general, since it matches an empty line")
        return self

"""Whether a transient fault is what ended a step, and all that went wrong in it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ariadne_triage.model.context import PodState, RuntimeContext
from ariadne_triage.model.evidence import FailedStep
from ariadne_triage.model.fetches import is_download
from ariadne_triage.model.rule import Finding, Rule, is_output
from ariadne_triage.model.signature import any_of, is_echo, matches

# How Jenkins, make and image builders pass on the failure of any command.
_WRAPPERS = (
    r"^(ERROR: )?script returned exit code|^Build step '.*' marked build as failure|^Finished: |^Also: "
    r"|^Suppressed: hudson\.remoting|^(hudson\.AbortException: script returned|Failed in branch )"
    r"|^g?make(\[\d+\])?: (\*\*\* |Leaving )|^(-{6,}|CANCELED|\.\.\.)$|^> \[.*\] .*:$|^(Docker|Container)file\S*:\d+$"
    r"|^\d+ \|( |$)|process \".*\" did not complete successfully|^The command '.*' returned a non-zero code"
    r"|^error building image: .*waiting for process to exit|^Error: building at STEP \"RUN .*: exit status \d+$"
)
_DOCKER_BUILD_PREFIX = re.compile(r"^(#\d+ )?(\d+\.\d+( |$))?")
_GOT_OVER = re.compile(r"(?i)\bwarn(ing)?\b|\bretrying\b|\bwill retry\b")
# The build's own machine, Docker's bridge, and the ports of the databases and queues that tests start beside it.
_OWN_SERVICE = re.compile(
    r"(?i)localhost|\b127\.0\.0\.1\b|\b0\.0\.0\.0\b|\[::1\]|host\.docker\.internal|\b172\.17\.\d+\.\d+\b"
    r"|(?:[a-z\]][\w.-]*:|\d\.\d+:|port[ =])(?:5432|3306|6379|27017|5672|9092|9200|1433|1521|11211)\b"
)
# A resolver on the agent's own address is not the host that failed.
_RESOLVER = re.compile(r" on \S+:53\b|read udp \S+")
# What a script asks of a name with no dot, or of a health check, is a test of its own service and no download.
_PROBE = re.compile(
    r"(?:connect to|resolve host:|Resolving) [\w-]+(?: |$)|https?://[\w-]+(?:[:/'\" ]|$)"
    r"|/(?:health|healthz|healthcheck|readyz?|livez?|ping|actuator)\b"
)
_FETCHER = re.compile(r"\++ (?:\S+ )*?(?:curl|wget) ")
_SYMPTOM = re.compile(
    r"(?i)connection reset|(?:read|connect|connection|operation) timed out|(?:i/o|handshake) timeout|ECONNRESET"
    r"|temporary failure|too ?many ?requests|bad gateway|service unavailable|gateway time-?out"
)
_TOLERATED = ("+ true", "+ :")
_OVER_ITS_OWN_LIMIT = re.compile(r"OOMKilled|exceeds the (?:total )?limit|exceeded its local ephemeral storage")


def last_word(rule: Rule, step: FailedStep) -> Finding | None:
    """A fault is what ended a command only if nothing follows it but the tool's own way of giving up."""
    text = f"{step.ending}\n{step.error}"
    faults = set(rule.lines_in(text))
    if not faults:
        return None
    for line in reversed(text.split("\n")):
        if line in faults and not why_not_final(rule, line, step):
            return Finding(rule, line)
        if not _is_aftermath(rule, line) or _is_own_service(line):
            break
    return None


def why_not_final(rule: Rule, line: str, step: FailedStep) -> str | None:
    """What the line itself, or its command, has against being a remote fault that the tool gave up on."""
    if _GOT_OVER.search(line):
        return "it is a warning, or the tool says that it will try again"
    command = step.ending.partition("\n")[0]
    fetched = command if _FETCHER.match(command) and line not in step.error else ""
    probed = fetched or line if fetched or "curl: (" in line else ""
    if _is_own_service(line) or _is_own_service(fetched) or _PROBE.search(probed):
        return "the fault is in a service of the build's own"
    text = f"{step.ending}\n{step.error}"
    if not rule.applies_to(text):
        return "the lines around it do not show the tool and the request that the rule is for"
    before = f"\n{text}\n".rpartition(f"\n{line}\n")[0]
    if rule.only_downloads and not is_download([_bare(earlier) for earlier in before.split("\n")]):
        return "no command before it shows a download from outside"
    return None


def other_failures(fault: Finding, step: FailedStep, rules: Sequence[Rule]) -> Iterator[Finding]:
    """What generic rules find in the step and its stage that is no part of this fault, nor of an earlier try."""
    for text in (f"{step.ending}\n{step.error}", step.highlights, step.context):
        lines = text.split("\n")
        tolerated = {line for line, following in pairwise(lines) if following in _TOLERATED}
        for rule in (rule for rule in rules if not rule.specific):
            for line in rule.lines_in(text):
                if not (rule.names_nothing and line in tolerated) and not _belongs(line, rule, fault.rule, step):
                    yield Finding(rule, line)


def exhausted_agent(context: RuntimeContext) -> PodState | None:
    """The agent's pod, if it was stopped for passing its own limit. That would happen again."""
    states = context.pods.items if context.pods else ()
    return next((s for s in states if s.agent and _OVER_ITS_OWN_LIMIT.search(f"{s.reason} {s.message}")), None)


def _belongs(line: str, generic: Rule, fault: Rule, step: FailedStep) -> bool:
    if _is_own_service(line):
        return False
    if fault.signature.matches(line) or matches(any_of(fault.prelude), _bare(line)):
        return True
    if matches(any_of(fault.aftermath), _bare(line)):
        return True
    # A wrapper tells of a failure of its own where it names one, or follows an earlier command.
    closing = line in f"{step.ending}\n{step.error}".split("\n") or "did not complete successfully" in line
    return generic.names_nothing and bool(_SYMPTOM.search(line) or (closing and matches(_WRAPPERS, _bare(line))))


def _is_aftermath(rule: Rule, line: str) -> bool:
    bare = _bare(line)
    return not bare or matches(_WRAPPERS, bare) or (not is_echo(line) and matches(any_of(rule.aftermath), bare))


def _is_own_service(line: str) -> bool:
    is_listing = not (is_output(line) or is_echo(line))
    return not is_listing and bool(_OWN_SERVICE.search(_RESOLVER.sub("", line)))


def _bare(line: str) -> str:
    return _DOCKER_BUILD_PREFIX.sub("", line).strip()

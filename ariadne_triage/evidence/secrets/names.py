"""The one list of names that hold a secret."""

import re
from functools import lru_cache

HINTS = (
    *("pass", "secret", "token", "key", "cred", "sess", "auth", "cookie", "pwd", "psw", "sig", "sid", "sonar.login"),
    *("_pat", "-pat", ".pat", "bpat", "gitpat", "ghpat", "-art-api", "-crumb"),
)
_VARIANT = r"value|hash|data|string|base(?:64)?|b64|confirmation|prod(?:uction)?|staging|dev|live|\d{1,2}"
_SURE = (
    r"pass(?:words?|wd|phrase|code)|(?:store|key|require|ssh|db)pass|secret|token|credentials?|creds|authorization"
    r"|cookie|jsessionid\.[a-z0-9]{1,20}|sess(?:ion)?[_-]?id|sonar\.login|amz-signature|jfrog-art-api|jenkins-crumb"
    r"|(?:api|app|access|private|account|signing|encryption|client|master|license|secret|deploy|subscription|session"
    r"|auth|hmac|jwt|stripe)[_.-]?key"
    r"|(?<![a-z])(?:psw|(?:sig|auth|pass|sid|session)(?=\\?[\"']|=))|(?<=[_.;-])(?:pass|pwd)|(?<=--)auth"
    r"|(?<=\b_)auth(?= =)"
)
# These also end harmless names, so the words before them decide.
_DOUBTFUL = rf"(?<=[\w.-])(?:key|pat|pass|pwd|psw)(?=(?:[_-]?(?:{_VARIANT}))?(?![\w-]))"
PATTERN = rf"(?P<name>{_SURE}|(?P<doubtful>{_DOUBTFUL}))(?P<suffix>(?:{_VARIANT})?(?:[_-][a-z0-9]{{1,20}}){{0,3}})"
"""The end of a name in lower case, which `confirms` must then judge."""

# With one of these after it, a name speaks about a secret and holds none.
_ABOUT = frozenset(
    """
    count dir domain enabled endpoint env expiry file helper length lifetime limit name path policy provider ref
    required size spec stdin timeout ttl type uri url user username usr
    """.split()  # noqa: SIM905
)
# With one of these before it, a key looks something up and unlocks nothing.
_LOOKUPS = frozenset(
    """
    artifact bucket business cache component composite config dedup duplicate foreign group id idempotency index issue
    job label lock lookup map message metric module natural object organization parent partition plan primary project
    pub public range record row shard sort space state surrogate tag unique
    """.split()  # noqa: SIM905
)
_OTHER_PASS = (
    r"(?i)^(?:x|old)\Z"
    r"|(?:by|com|sur|tres|over|under|sub|multi|low|high|band|first|second|last|single|render|should|must|will|all)\Z"
)


def confirms(name: str, found: re.Match[str]) -> bool:
    """`found` is the end of `name`, which is whole and in its own case."""
    kind, suffix = found["name"], found["suffix"]
    if re.split("[_-]", suffix)[-1] in _ABOUT or name == "PublicKeyToken":
        return False
    if kind.startswith("cred") and suffix[1:] == "id":
        return False
    if not found["doubtful"]:
        return True
    stem, end = name[: -len(kind + suffix)], name[-len(kind + suffix) :]
    if kind == "key":
        return name.isupper() and stem.endswith("_") and stem.lower().split("_")[-2] not in _LOOKUPS
    if kind == "pat":
        return (name.isupper() and stem.endswith("_")) or bool(re.search(r"(?i)(?:git(?:hub|lab)?|gh)[_.-]?\Z", stem))
    is_test = end.istitle() and re.search(r"(?:^|\.)(?:test|should)[A-Z]", stem)
    is_type = re.fullmatch(r"(?:[A-Z][a-z]++){2,}", stem)  # Such as a compiler's `DeadCodePass`.
    return not (is_test or is_type or re.search(_OTHER_PASS, stem))


def is_secret(name: str) -> bool:
    found = re.search(PATTERN + "=", name.lower() + "=")
    return found is not None and confirms(name, found)


@lru_cache(maxsize=1024)
def is_secret_variable(name: str) -> bool:
    """A name that is known to be a setting's, and no word of an error, counts in any spelling and in the plural."""
    spelled = re.sub(r"(?<=[a-z])(?=[A-Z])|[.-]", "_", name).upper()
    return is_secret(name) or is_secret(re.sub("(SECRET|TOKEN)S", r"\1", spelled))

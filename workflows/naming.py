"""Go templates that the sensor evaluates on an event. They mirror ariadne_triage/model/identity.py."""

from ariadne_triage.model.identity import DIGEST_LENGTH, EMPTY_SLUG, MAX_JOB_LENGTH, NOT_IN_SLUG, SLUG_LENGTH

# A JSON number arrives as a float, and build 1000000 would print as 1e+06.
_EVENT = (
    "{{- $job := .Input.body.job -}}"
    f'{{{{- if gt (len (splitList "" $job)) {MAX_JOB_LENGTH} }}}}{{{{ fail "job name too long" }}}}{{{{ end -}}}}'
    "{{- $number := .Input.body.build | int64 -}}"
    '{{- $id := printf "%s/%d" $job $number -}}'
)
_SLUG = f'regexReplaceAll "{NOT_IN_SLUG}" $job "-" | trunc {SLUG_LENGTH} | trimAll "-" | lower | default "{EMPTY_SLUG}"'


def _template(*pipelines: str) -> str:
    return _EVENT + "-".join(f"{{{{ {pipeline} }}}}" for pipeline in pipelines)


NAME = _template(_SLUG, "$number", f"sha256sum $id | trunc {DIGEST_LENGTH}")
JOB_LABEL = _template(_SLUG, f"sha256sum $job | trunc {DIGEST_LENGTH}")

# Argo expands `{{…}}` in a parameter and Kubernetes expands `$(…)`, and a branch's name can hold either.
PARAMETER = _template('urlquery $id | replace "+" "%20" | replace "%2F" "/"')

# The Argo UI reads a title as Markdown.
TITLE = _template(r'regexReplaceAll "[*_`~<>&]" $id "\\$0"')

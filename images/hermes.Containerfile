# The Hermes gateway, for manifests/components/hermes. Build it from the repository's root:
#   buildah bud -f images/hermes.Containerfile -t ariadne-hermes .
# BASE is any image with Python 3.11 to 3.13, its venv module, and CA certificates.
ARG BASE=python:3.12-slim

FROM ${BASE} AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
# With no pip beside it, Hermes cannot install the packages that it would fetch on demand.
RUN python3 -m venv /opt/pip && python3 -m venv --without-pip /opt/hermes
COPY requirements/hermes.lock /src/
RUN /opt/pip/bin/pip --python /opt/hermes/bin/python install --no-deps --require-hashes -r /src/hermes.lock

FROM ${BASE}
COPY --from=build /opt/hermes /opt/hermes
COPY images/hermes_start.py /opt/ariadne/
COPY ariadne_triage/diagnosis/skills /opt/ariadne/skills
ENV PATH=/opt/hermes/bin:/usr/local/bin:/usr/bin:/bin PYTHONUNBUFFERED=1 \
    HOME=/var/lib/hermes HERMES_HOME=/var/lib/hermes HERMES_DISABLE_LAZY_INSTALLS=1 \
    API_SERVER_ENABLED=true API_SERVER_HOST=0.0.0.0 API_SERVER_PORT=8642 MODEL_API_KEY=unused
# Empty and read-only, because an AGENTS.md in the working folder would join the prompt.
WORKDIR /opt/ariadne/empty
USER 65532:65532
CMD ["python", "/opt/ariadne/hermes_start.py"]

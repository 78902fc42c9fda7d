# The image in which KIBITZ_SANDBOX=docker runs code:
#   docker build -t kibitz-sandbox -f deploy/sandbox.Dockerfile deploy
# BASE needs `python` (3.11 or newer) with pip, and a shell. Kibitz brings its own code when it starts a container.
ARG BASE=python:3.13-slim
FROM ${BASE}

ARG PACKAGES="numpy pandas matplotlib"
RUN python -m pip install --no-cache-dir --disable-pip-version-check ${PACKAGES}

USER 65534:65534

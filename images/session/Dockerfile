# The system that sessions, verification and document rendering see under Docker.
# The lab mounts Node and the agent at each run, and chooses the user and the command.
ARG BASE=debian:12-slim
FROM ${BASE}

# The root file system is read-only at run time, so agents add packages in a virtual environment.
RUN apt-get update \
  && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
    build-essential ca-certificates curl git procps python3-dev python3-pip python3-venv unzip xz-utils \
    pandoc texlive-xetex texlive-latex-extra lmodern librsvg2-bin \
    fonts-dejavu-core fonts-droid-fallback fonts-wqy-microhei \
  && rm -rf /var/lib/apt/lists/*

# The system that sessions, verification and document rendering see. The lab chooses the user and
# the command at each run. `replab image build` fills in the arguments; under Apptainer it reads
# the base, the steps and the PATH from this file and runs the same scripts.
ARG BASE=ubuntu:24.04
FROM ${BASE} AS build
USER 0:0

# The pattern matches nothing unless the site has certificates of its own.
COPY run site-ca.pe[m] /recipe/

COPY steps/system.sh /recipe/steps/
RUN sh /recipe/run system

COPY steps/documents.sh /recipe/steps/
RUN sh /recipe/run documents

COPY steps/r.sh /recipe/steps/
RUN sh /recipe/run r

ARG PYPI_MIRROR
COPY steps/python.sh steps/python-versions.txt /recipe/steps/
RUN sh /recipe/run python

ARG CONDA_MIRROR
COPY steps/conda.sh /recipe/steps/
RUN sh /recipe/run conda

ARG NPM_MIRROR
ARG NPM_AUTHORIZATION
ARG CLAUDE_CODE_VERSION
COPY steps/claude-code.sh /recipe/steps/
RUN sh /recipe/run claude-code

ARG VARIANT=full
COPY steps/deep-learning.sh /recipe/steps/
RUN sh /recipe/run deep-learning

COPY steps/finish.sh /recipe/steps/
RUN sh /recipe/run finish

# Only the files go on. The history and layers above hold the site's addresses, which may have passwords.
FROM scratch
COPY --from=build / /
ENV PATH=/home/agent/.local/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

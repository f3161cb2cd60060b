# Runs any of replab's services. The context is the tarball that `npm pack` makes:
#   docker build --tag replab-service --file package/images/service/Dockerfile - < replab-VERSION.tgz
# The base is Debian or Ubuntu, with Node and npm.
ARG BASE=node:22-bookworm-slim
FROM ${BASE}
USER 0:0

# Until there is a session image, sandboxes see these programs. So Python and the document tools are here too.
RUN apt-get update \
  && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
    ca-certificates curl git git-lfs openssh-client bubblewrap util-linux \
    python3 python3-venv python-is-python3 \
    pandoc texlive-xetex texlive-latex-extra lmodern librsvg2-bin poppler-utils \
    fonts-dejavu-core fonts-droid-fallback fonts-wqy-microhei \
  && rm -rf /var/lib/apt/lists/*

# Sandboxes see /usr, and have no business with replab's own files.
COPY package /tmp/replab/package
RUN tar --create --gzip --file /tmp/replab/replab.tgz --directory /tmp/replab package \
  && npm install --global --prefix /opt/npm --cache /tmp/replab/cache \
    --ignore-scripts --no-audit --no-fund /tmp/replab/replab.tgz \
  && rm -rf /tmp/replab

# A new volume takes these modes, so that any user id can have it as a home.
RUN useradd --uid 7340 --user-group --home-dir /var/lib/replab --no-create-home replab \
  && install --directory --mode 1777 /var/lib/replab /var/lib/replab/lab

ENV PATH=/opt/npm/bin:$PATH HOME=/var/lib/replab REPLAB_HOME=/var/lib/replab REPLAB_HEALTH_ADDRESS=7341
USER 7340:7340
WORKDIR /var/lib/replab
ENTRYPOINT ["replab"]
CMD ["--help"]

# A host with systemd, on which replab and nats-server are installed.
FROM trial-node
RUN apt-get update && apt-get install --yes --no-install-recommends systemd git bubblewrap procps
COPY nats-server /usr/local/bin/
COPY --from=replab-service /opt/npm /usr/local
ENV container=docker
CMD ["/lib/systemd/systemd"]

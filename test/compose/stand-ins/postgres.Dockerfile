# As postgres:15-bookworm is: the same user, folders, variables and signal.
FROM trial-node
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends postgresql-15
ENV PATH=$PATH:/usr/lib/postgresql/15/bin PGDATA=/var/lib/postgresql/data
RUN install --directory --owner postgres --group postgres --mode 700 $PGDATA
COPY postgres.sh /
VOLUME /var/lib/postgresql/data
STOPSIGNAL SIGINT
ENTRYPOINT ["bash", "/postgres.sh"]
CMD ["postgres"]

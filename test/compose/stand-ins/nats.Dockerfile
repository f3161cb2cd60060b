# As nats:2.10-alpine is: run by root, with BusyBox's wget, and flags alone go to nats-server.
FROM trial-node
RUN apt-get update && apt-get install --yes busybox && ln -s /bin/busybox /usr/local/bin/wget
COPY nats-server /usr/local/bin/
ENTRYPOINT ["sh", "-c", "case $1 in -*) exec nats-server \"$@\" ;; esac; exec \"$@\"", "sh"]

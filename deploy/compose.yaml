# A whole lab on one host. `replab deploy compose FOLDER` copies this file beside the files that it names.
# docs/compose.md says how to use it. Put changes of your own in compose.override.yaml.

x-daemon: &daemon
  restart: unless-stopped
  logging: { driver: json-file, options: { max-size: 20m, max-file: '5' } }

x-nats: &nats
  <<: *daemon
  image: ${LAB_NATS_IMAGE:-nats:2.10-alpine}
  command: [--config, /etc/replab/server/nats-server.conf]
  read_only: true
  cap_drop: [ALL]
  # Its settings are the operator's alone to read.
  cap_add: [DAC_OVERRIDE]
  security_opt: [no-new-privileges:true]
  configs: [{ source: ca, target: /etc/replab/ca.pem }]
  healthcheck:
    test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:8222/healthz']
    interval: 5s
    start_period: 5m

x-replab: &replab
  image: ${LAB_SERVICE_IMAGE:-replab-service}
  # No registry has it, so an image of that name there is someone else's.
  pull_policy: never
  user: ${LAB_USER:?Make the folder with replab deploy compose}
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  configs:
    - { source: ca, target: /etc/replab/ca.pem }
    - { source: passwd, target: /etc/passwd }
    - { source: settings, target: /var/lib/replab/replab.toml }

x-service: &service
  <<: [*replab, *daemon]
  depends_on: { streams: { condition: service_completed_successfully } }
  stop_grace_period: 1m
  healthcheck:
    test: [CMD, curl, --fail, --silent, --noproxy, '*', 'http://127.0.0.1:7341/healthz']
    interval: 5s
    start_period: 2m

x-sandboxing: &sandboxing
  <<: *service
  # Keep this above drain_minutes.
  stop_grace_period: 32m
  # What bubblewrap needs to make namespaces and mount /proc in them. It needs no capability.
  security_opt:
    - no-new-privileges:true
    - seccomp=./seccomp.json
    - apparmor=unconfined
    - systempaths=unconfined

services:
  server-1:
    <<: *nats
    ports: ['127.0.0.1:${LAB_NATS_PORT_1:?}:4222']
    volumes: [./server-1:/etc/replab/server:ro, server-1:/data]
  server-2:
    <<: *nats
    ports: ['127.0.0.1:${LAB_NATS_PORT_2:?}:4222']
    volumes: [./server-2:/etc/replab/server:ro, server-2:/data]
  server-3:
    <<: *nats
    ports: ['127.0.0.1:${LAB_NATS_PORT_3:?}:4222']
    volumes: [./server-3:/etc/replab/server:ro, server-3:/data]

  postgres:
    <<: *daemon
    image: ${LAB_POSTGRES_IMAGE:-postgres:15-bookworm}
    env_file: [env/postgres.env]
    networks: [catalog]
    security_opt: [no-new-privileges:true]
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      # While it makes its database, it answers on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, replab]
      interval: 5s
      start_period: 2m

  # These two run once at each `up`, as admin, and change nothing the second time.
  streams:
    <<: *replab
    command: [deploy, streams, --replicas, '3']
    env_file: [env/admin.env]
    depends_on:
      server-1: { condition: service_healthy }
      server-2: { condition: service_healthy }
      server-3: { condition: service_healthy }
  # It is apart from `streams`, because a backup can be restored only before any key is enrolled.
  keys:
    <<: *replab
    entrypoint: [sh, -ec]
    command:
      - |
        enrol() { replab key enrol "$$1" "$$(replab key show | grep -o 'ed25519:.*')"; }
        enrol dashboard
        export REPLAB_HOME=/operator
        enrol "$$(id --user --name)"
    env_file: [env/admin.env]
    volumes: [web:/var/lib/replab, ./home/lab/keys:/operator/lab/keys]
    depends_on: { streams: { condition: service_completed_successfully } }

  checkpoint-gate:
    <<: *service
    command: [service, checkpoint-gate]
    env_file: [env/lab.env, env/checkpoint-gate.env]
    volumes: [checkpoint-gate:/var/lib/replab]

  session-runner:
    <<: *sandboxing
    command: [service, session-runner]
    env_file: [env/lab.env, env/secrets.env, env/session-runner.env]
    volumes: [session-runner:/var/lib/replab, ./home/lab/images:/var/lib/replab/lab/images:ro]

  auditor:
    <<: *sandboxing
    command: [service, auditor]
    env_file: [env/lab.env, env/secrets.env, env/auditor.env]
    volumes: [auditor:/var/lib/replab, ./home/lab/images:/var/lib/replab/lab/images:ro]

  # With the host's name and the home's path, the operator's commands know it for their home's archivist.
  git-archivist:
    <<: *service
    command: [service, git-archivist]
    env_file: [env/lab.env, env/git-archivist.env]
    hostname: ${LAB_HOSTNAME:?}
    environment: { REPLAB_HOME: '${LAB_HOME:?}' }
    configs:
      - { source: ca, target: /etc/replab/ca.pem }
      - { source: passwd, target: /etc/passwd }
      - { source: settings, target: '${LAB_HOME}/replab.toml' }
    volumes:
      - { type: bind, source: ./home/projects, target: '${LAB_HOME}/projects' }
      - { type: bind, source: ./home/lab/archivist, target: '${LAB_HOME}/lab' }
      - { type: bind, source: ./home/lab/locks, target: '${LAB_HOME}/lab/locks' }

  state-projector:
    <<: *service
    command: [service, state-projector]
    env_file: [env/lab.env, env/state-projector.env]
    networks: [default, catalog]
    volumes: [state-projector:/var/lib/replab]
    depends_on:
      streams: { condition: service_completed_successfully }
      postgres: { condition: service_healthy }

  web:
    <<: *service
    command: [service, web, --host, 0.0.0.0, --port, '7340']
    env_file: [env/lab.env, env/web.env]
    # The cookie's name follows the host's, and a new container should sign nobody out.
    hostname: ${COMPOSE_PROJECT_NAME}-web
    ports: ['${LAB_WEB_ADDRESS:-127.0.0.1:7340}:7340']
    volumes: [web:/var/lib/replab, ./home/lab/tokens:/var/lib/replab/lab/tokens:ro]
    depends_on: { keys: { condition: service_completed_successfully } }

  notifier:
    <<: *service
    command: [service, notifier]
    env_file: [env/lab.env, env/notifier.env]
    volumes: [notifier:/var/lib/replab]

  slurm-watcher:
    <<: *service
    profiles: [slurm]
    command: [service, slurm-watcher]
    env_file: [env/lab.env, env/secrets.env, env/slurm-watcher.env]
    volumes:
      - slurm-watcher:/var/lib/replab
      - ./home/lab/images:/var/lib/replab/lab/images:ro
      - ./ssh:/var/lib/replab/.ssh:ro

configs:
  ca: { file: ca.pem }
  passwd: { file: passwd }
  settings: { file: home/replab.toml }

networks:
  catalog: { internal: true }

volumes:
  server-1:
  server-2:
  server-3:
  postgres:
  checkpoint-gate:
  session-runner:
  auditor:
  state-projector:
  web:
  notifier:
  slurm-watcher:

# A cluster on one machine. It shares the host's network and listens on loopback alone: a
# published port would need the dashboard to listen on the container's outer interface.
x-container: &container
  image: tumordask
  pull_policy: never
  network_mode: host
  user: ${OWNER:?set OWNER to the uid:gid that owns the certificates and the data}
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  scheduler:
    <<: *container
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    pull_policy: build
    command: [start.sh, /certificates, scheduler, 127.0.0.1]
    restart: unless-stopped
    volumes:
      - ${CERTIFICATES:?set CERTIFICATES to an absolute path}/scheduler:/certificates/scheduler:ro
      - /tmp

  worker:
    <<: *container
    command: [start.sh, /certificates, worker, "tls://127.0.0.1:8786", "--nworkers=${WORKERS:--1}"]
    restart: unless-stopped
    depends_on: [scheduler]
    volumes:
      - ${CERTIFICATES}/worker:/certificates/worker:ro
      - /tmp

  # Started by `docker compose run`. It alone sees the data.
  client:
    <<: *container
    profiles: [client]
    entrypoint: [start.sh, /certificates, client, tumordask]
    volumes:
      - ${CERTIFICATES}/client:/certificates/client:ro
      - ${DATA:?set DATA to the absolute path of the folder of inputs and results}:/data
      - /tmp

# The game on a cluster of three NATS servers, with four workers and two gateways. See docs/mesh.md.
#
#   export NATS_PASSWORD=$(openssl rand -hex 24) ROUTE_PASSWORD=$(openssl rand -hex 24)
#   docker compose --file mesh/deploy/compose.yaml up --build
#
# The containers talk on a private network with no way out, and no port is published.
name: nearcast-mesh

x-broker: &broker
  image: nats:2.10-alpine
  restart: unless-stopped
  environment:
    # NATS reads these as part of its configuration, hence the inner quotes.
    GAME_PASSWORD: '"${NATS_PASSWORD:?set it to letters and digits, such as from: openssl rand -hex 24}"'
    ROUTE_PASSWORD: '"${ROUTE_PASSWORD:?set it to letters and digits, such as from: openssl rand -hex 24}"'
    ROUTES: >-
      ["nats://route:${ROUTE_PASSWORD}@nats-1:6222",
      "nats://route:${ROUTE_PASSWORD}@nats-2:6222",
      "nats://route:${ROUTE_PASSWORD}@nats-3:6222"]

x-node: &node
  build: { context: ../.., dockerfile: mesh/deploy/Dockerfile }
  restart: unless-stopped
  depends_on: [nats-1, nats-2, nats-3]
  environment:
    NATS_URL: nats://nats-1:4222,nats://nats-2:4222,nats://nats-3:4222
    NATS_USER: game
    NATS_PASSWORD: ${NATS_PASSWORD}

services:
  nats-1:
    <<: *broker
    command: [--config, /etc/nats/mesh.conf, --name, nats-1]
    volumes: ["./nats.conf:/etc/nats/mesh.conf:ro", "nats-1:/data"]
  nats-2:
    <<: *broker
    command: [--config, /etc/nats/mesh.conf, --name, nats-2]
    volumes: ["./nats.conf:/etc/nats/mesh.conf:ro", "nats-2:/data"]
  nats-3:
    <<: *broker
    command: [--config, /etc/nats/mesh.conf, --name, nats-3]
    volumes: ["./nats.conf:/etc/nats/mesh.conf:ro", "nats-3:/data"]

  # Workers are all alike, so `--scale worker=N` adds or removes some while the game runs.
  worker:
    <<: *node
    command: [worker, --gateways=2]
    deploy: { replicas: 4 }

  gateway-0:
    <<: *node
    command: [gateway, --gateways=2, --number=0]
  gateway-1:
    <<: *node
    command: [gateway, --gateways=2, --number=1]

networks:
  default: { internal: true }

volumes:
  nats-1:
  nats-2:
  nats-3:

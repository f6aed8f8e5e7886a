# See docs/clusters.md.
name: snake-rl

x-node: &node
  image: snake-rl
  init: true
  shm_size: 2gb
  restart: unless-stopped

x-environment: &environment
  RAY_AUTH_TOKEN: ${RAY_AUTH_TOKEN:?set it, for instance to the output of openssl rand -hex 32}

services:
  head:
    <<: *node
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        TORCH: ${TORCH:-cpu}
    # Within the container the jobs API listens everywhere, but only the host's loopback leads to it.
    command: ray start --head --block --num-cpus=${HEAD_CPUS:-2} --dashboard-host=0.0.0.0
    environment: *environment
    ports:
      - 127.0.0.1:8265:8265
    volumes:
      - runs:/home/ray/snake-rl

  worker:
    <<: *node
    pull_policy: never
    command: ray start --address=head:6379 --block --num-cpus=${WORKER_CPUS:-2}
    environment: *environment
    depends_on: [head]
    scale: 2

volumes:
  runs:

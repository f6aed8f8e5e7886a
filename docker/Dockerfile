# From the repository's root:
#   docker build -f docker/Dockerfile -t snake-rl .
#   docker build -f docker/Dockerfile -t snake-rl:cuda --build-arg TORCH=cuda .
# The CUDA build of torch brings its own libraries, and the host's runtime brings the driver.
FROM python:3.14-slim

ARG TORCH=cpu
ENV PATH=/opt/venv/bin:$PATH RAY_USAGE_STATS_ENABLED=0 RAY_AUTH_MODE=token

COPY pyproject.toml constraints.txt README.md LICENSE docker/install.sh /src/
COPY conf /src/conf
COPY snake_rl /src/snake_rl
# KubeRay's probes use wget. With the last file, Ray asks no cloud for its metadata.
RUN sh /src/install.sh /src /opt/venv "$TORCH" \
    && apt-get update && apt-get install -y --no-install-recommends wget \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 ray \
    && install -d -o ray -g ray /home/ray/snake-rl \
    && echo '{}' >/home/ray/ray_bootstrap_config.yaml

USER 1000
WORKDIR /home/ray/snake-rl
CMD ["python", "-m", "snake_rl.launch", "--help"]

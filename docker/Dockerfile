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
RUN sh /src/install.sh /src /opt/venv "$TORCH" \
    && useradd --create-home --uid 1000 ray \
    && install -d -o ray -g ray /home/ray/snake-rl

USER 1000
WORKDIR /home/ray/snake-rl
CMD ["python", "-m", "snake_rl.launch", "--help"]

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim AS base
# `worker --tls` with no fingerprint needs the system's certificates.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 matchline && install -d -o matchline -m 700 /data
COPY --from=build /source/target/release/matchline /source/target/release/matchline-adapter /usr/local/bin/

# docker build -f deploy/Dockerfile --target worker -t matchline-worker .
FROM base AS worker
# Bots are built and run with these. Add default-jdk-headless, ghc or golang-go as your authors need them.
ARG TOOLCHAINS="build-essential python3"
RUN apt-get update && apt-get install -y --no-install-recommends bubblewrap $TOOLCHAINS && rm -rf /var/lib/apt/lists/*
USER 10001
ENTRYPOINT ["matchline", "worker"]

FROM base AS server
# Serve one of these with `--game /examples/games/NAME`. Their referees are written in Python.
COPY examples/games /examples/games
# The example games whose requirements.txt is installed. The others need only Python.
ARG REQUIREMENTS_OF="chess openspiel"
RUN apt-get update && apt-get install -y --no-install-recommends python3 python3-venv \
    && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/venv \
    && for game in $REQUIREMENTS_OF; do \
        /opt/venv/bin/pip install --no-cache-dir -r "/examples/games/$game/requirements.txt" \
            || exit 1; \
    done
USER 10001
ENV MATCHLINE_DATA=/data PATH=/opt/venv/bin:$PATH
VOLUME /data
EXPOSE 7400-7403 7443 7480
# With web.https, the port speaks only HTTPS, and its certificate need not be for 127.0.0.1.
# Docker defines only the exit statuses 0 and 1.
HEALTHCHECK --interval=15s --timeout=3s --start-period=30s \
    CMD curl -fsS --noproxy '*' http://127.0.0.1:7480/healthz \
    || curl -fsS --noproxy '*' --insecure https://127.0.0.1:7480/healthz || exit 1
ENTRYPOINT ["matchline"]
CMD ["serve", "--bind", "0.0.0.0"]

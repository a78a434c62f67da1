FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim AS base
RUN apt-get update && apt-get install -y --no-install-recommends curl && rm -rf /var/lib/apt/lists/* \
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
USER 10001
ENV MATCHLINE_DATA=/data
VOLUME /data
EXPOSE 7400-7403 7443 7480
HEALTHCHECK --interval=15s --timeout=3s --start-period=30s CMD ["curl", "-fsS", "http://127.0.0.1:7480/healthz"]
ENTRYPOINT ["matchline"]
CMD ["serve", "--bind", "0.0.0.0"]

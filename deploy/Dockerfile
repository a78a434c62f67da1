FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends curl && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 matchline && install -d -o matchline -m 700 /data
COPY --from=build /source/target/release/matchline /source/target/release/matchline-adapter /usr/local/bin/
USER 10001
ENV MATCHLINE_DATA=/data
VOLUME /data
EXPOSE 7400-7403 7443 7480
HEALTHCHECK --interval=15s --timeout=3s --start-period=30s CMD ["curl", "-fsS", "http://127.0.0.1:7480/healthz"]
ENTRYPOINT ["matchline"]
CMD ["serve", "--bind", "0.0.0.0"]

# docker compose -f deploy/compose.yaml up -d
# docker compose -f deploy/compose.yaml exec matchline matchline tournament list
services:
  matchline:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: ["serve", "--bind", "0.0.0.0", "--config", "/etc/matchline.toml"]
    ports: ["7400-7403:7400-7403", "7443:7443", "7480:7480"]
    volumes: ["data:/data", "./matchline.toml:/etc/matchline.toml:ro"]
    restart: unless-stopped
    stop_grace_period: 5m
    read_only: true
    # A game's engine starts its bots' stubs from here.
    tmpfs: ["/tmp:exec"]
    cap_drop: ["ALL"]
    security_opt: ["no-new-privileges:true"]
    ulimits:
      nofile: 32768

volumes:
  data:

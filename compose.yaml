# Two nodes, on 127.0.0.1:8787 and :8788. Set SUPAFONE_TOKEN and POSTGRES_PASSWORD first.
x-node: &node
  build: .
  restart: unless-stopped
  stop_grace_period: 30s
  environment:
    SUPAFONE_TOKEN: ${SUPAFONE_TOKEN:?set SUPAFONE_TOKEN}
    SUPAFONE_DB: postgresql://sidecar@postgres/sidecar
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    SUPAFONE_REDIS: redis://redis
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

services:
  node-1:
    <<: *node
    ports: ["127.0.0.1:8787:8787"]
  node-2:
    <<: *node
    ports: ["127.0.0.1:8788:8787"]
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: sidecar
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    volumes: ["calls:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "sidecar"]
      interval: 2s
      retries: 30
  redis:
    image: redis:7
    restart: unless-stopped
    command: ["redis-server", "--save", ""]
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 2s

volumes:
  calls:

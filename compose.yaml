# Stoa on one host. Its settings, and the three secrets that it needs, go in .env: see docs/deployment.md.
name: stoa

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-stoa: &stoa
  <<: *confined
  image: stoa
  env_file: [.env]
  environment:
    STOA_SECRET_KEY: ${STOA_SECRET_KEY:?set it in .env}
    STOA_DATABASE_URL: postgres://stoa:${POSTGRES_PASSWORD:?set it in .env}@postgres/stoa
    STOA_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis
    STOA_METRICS_LISTEN: 0.0.0.0:9780
  volumes: [data:/data]
  tmpfs: ["/tmp:exec,mode=1777"]
  networks: [default, stores]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
  healthcheck:
    test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9780/readyz"]
    interval: 5s
    start_period: 2m
  # Longer than STOA_SHUTDOWN_GRACE_SECONDS.
  stop_grace_period: 35s

services:
  api:
    <<: *stoa
    build: .
    command: [api]
    # Plain HTTP, so other machines should come through a proxy with TLS.
    ports: ["127.0.0.1:8780:8780"]

  worker:
    <<: *stoa
    # It is the image that `api` builds.
    pull_policy: never
    command: [worker]

  postgres:
    <<: *confined
    image: postgres:17
    user: postgres
    environment:
      POSTGRES_USER: stoa
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [postgres:/var/lib/postgresql/data]
    tmpfs: ["/tmp:mode=1777", "/var/run/postgresql:mode=1777"]
    shm_size: 256mb
    networks: [stores]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, stoa]
      interval: 5s
      start_period: 1m

  redis:
    <<: *confined
    image: redis:7.4
    user: redis
    # Nothing is saved, since losing Redis loses nothing.
    command:
      - --requirepass
      - ${REDIS_PASSWORD:?set it in .env}
      - --save
      - ""
      - --maxmemory
      - 512mb
      - --maxmemory-policy
      - volatile-ttl
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    networks: [stores]
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s

networks:
  stores: {internal: true}

volumes:
  data:
  postgres:

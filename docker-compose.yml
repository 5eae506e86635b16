# A cluster on one machine. docs/deployment.md says how to make the passwords in .env, and how other machines join.
name: radioprint

x-postgres-password: &postgres-password ${POSTGRES_PASSWORD:?make one as docs/deployment.md shows}

x-client: &client
  build: { context: ., dockerfile: infra/Dockerfile, target: cpu }
  init: true
  environment: &client-environment
    DATABASE_URL: postgresql://radioprint@postgres/radioprint
    PGPASSWORD: *postgres-password
    REDIS_URL: redis://:${REDIS_PASSWORD:-}@redis
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

x-service: &service
  restart: unless-stopped
  logging: { driver: local } # Rotates, which the default does not.

x-worker: &worker
  <<: [*client, *service]
  # Time to take a checkpoint and hand the tasks back.
  stop_grace_period: 40s

services:
  postgres:
    <<: *service
    image: postgres:18
    command: postgres -c max_connections=300 -c shared_buffers=512MB -c max_wal_size=2GB
    environment:
      POSTGRES_USER: radioprint
      POSTGRES_PASSWORD: *postgres-password
      # The image would trust connections from inside its container.
      POSTGRES_INITDB_ARGS: --auth-host=scram-sha-256 --locale=C --encoding=UTF8
    ports: ['127.0.0.1:${POSTGRES_PORT:-5432}:5432']
    volumes: ['postgres:/var/lib/postgresql']
    shm_size: 512mb
    stop_grace_period: 60s
    healthcheck:
      # Over TCP, which is closed while the image sets the database up.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, radioprint]
      interval: 5s
      start_period: 60s

  redis:
    <<: *service
    image: redis:7.2
    user: redis
    command: sh /etc/radioprint/start-redis.sh
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?make one as docs/deployment.md shows}
    ports: ['127.0.0.1:${REDIS_PORT:-6379}:6379']
    volumes: ['redis:/data', './infra/start-redis.sh:/etc/radioprint/start-redis.sh:ro']
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

  worker:
    <<: *worker
    command: worker --host 0.0.0.0 --device cpu ${CPU_SLOTS:+--slots ${CPU_SLOTS}}

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build: { context: ., dockerfile: infra/Dockerfile, target: '${GPU_IMAGE:-gpu}' }
    command: worker --host 0.0.0.0 --device ${GPU_DEVICES:-cuda:0} --slots ${GPU_SLOTS:-1}
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: all, capabilities: [gpu] }]

  # Every caller needs a token: docker compose run --rm cli token create NAME --role member
  dashboard:
    <<: [*client, *service]
    command: serve --host 0.0.0.0
    ports: ['127.0.0.1:${DASHBOARD_PORT:-7373}:7373']
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:7373/api/session').then((r) => process.exit(r.ok ? 0 : 1))"]
      start_period: 60s

  # Any other command: docker compose run --rm cli status
  cli:
    <<: *client
    profiles: [cli]
    environment:
      <<: *client-environment
      # Writable under any --user.
      RADIOPRINT_HOME: /tmp/radioprint
    working_dir: /files
    volumes: ['${FILES:-.}:/files']
    healthcheck: { disable: true }

volumes:
  postgres:
  redis:

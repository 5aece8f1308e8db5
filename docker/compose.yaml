# PostgreSQL, the server and two more workers. docs/operating.md says what goes beside this file.
name: parkmend

x-parkmend: &parkmend
  build:
    context: ..
    dockerfile: docker/Dockerfile
  env_file: .env
  environment:
    PARKMEND_DATABASE_URL: postgresql://parkmend@database/parkmend
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in docker/.env}
    # A container sees the host's cores and memory, not its own limit.
    PARKMEND_MAX_BROWSERS: ${PARKMEND_MAX_BROWSERS:-4}
  volumes:
    # The folder and not its files, so that a file which an editor replaces is picked up.
    - ./config:/config:ro
    - home:/data
  depends_on:
    database:
      condition: service_healthy
  shm_size: 512m
  mem_limit: 2g
  stop_grace_period: 60s
  restart: unless-stopped

services:
  database:
    image: postgres:15
    environment:
      POSTGRES_USER: parkmend
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in docker/.env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, parkmend]
      interval: 5s
    restart: unless-stopped

  server:
    <<: *parkmend
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 30s

  worker:
    <<: *parkmend
    command: [worker]
    deploy:
      replicas: 2

volumes:
  database:
  home:

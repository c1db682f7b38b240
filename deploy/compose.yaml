# Two authorities, and two instances of storage on PostgreSQL and S3, behind Caddy. docs/storage.md has the steps.
name: polyseal

x-polyseal: &polyseal
  build: ..
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  stop_grace_period: 15s
  networks: [front]
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:8440/healthz').then((answer) => process.exit(answer.ok ? 0 : 1))"]
    interval: 10s

x-authority: &authority
  <<: *polyseal
  command: authority serve --dir /data/authority --host 0.0.0.0 --port 8440 --trust-proxy uniquelocal

services:
  first:
    <<: *authority
    volumes: [first:/data]

  second:
    <<: *authority
    volumes: [second:/data]

  storage:
    <<: *polyseal
    command: storage serve
    deploy: { replicas: 2 }
    networks: [front, back]
    depends_on:
      postgres: { condition: service_healthy }
      s3: { condition: service_healthy }
    environment:
      POLYSEAL_STORAGE_URL: https://${STORAGE_HOST:?}
      POLYSEAL_STORAGE_HOST: 0.0.0.0
      POLYSEAL_STORAGE_PORT: 8440
      POLYSEAL_STORAGE_TRUST_PROXY: uniquelocal
      POLYSEAL_STORAGE_AUTHORITY: ${AUTHORITIES:-}
      POLYSEAL_STORAGE_DATABASE: postgres://polyseal:${POSTGRES_PASSWORD:?}@postgres/polyseal
      POLYSEAL_STORAGE_BLOBS: s3://polyseal
      AWS_ENDPOINT_URL: http://s3:8333
      AWS_REGION: us-east-1
      AWS_ACCESS_KEY_ID: polyseal
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?}
      AWS_EC2_METADATA_DISABLED: "true"

  postgres:
    image: postgres:15
    restart: unless-stopped
    networks: [back]
    volumes: [postgres:/var/lib/postgresql/data]
    environment:
      POSTGRES_USER: polyseal
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, polyseal]
      interval: 5s

  s3:
    image: chrislusf/seaweedfs:4.18
    command: server -s3 -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3.ip.bind=0.0.0.0 -master.telemetry=false
    restart: unless-stopped
    networks: [back]
    volumes: [s3:/data]
    environment:
      AWS_ACCESS_KEY_ID: polyseal
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?}
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/status"]
      interval: 5s
      start_period: 60s

  proxy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, caddy:/data]
    environment:
      FIRST_HOST: ${FIRST_HOST:?}
      SECOND_HOST: ${SECOND_HOST:?}
      STORAGE_HOST: ${STORAGE_HOST:?}
    networks:
      # The servers call each other by their public names.
      front: { aliases: ["${FIRST_HOST}", "${SECOND_HOST}", "${STORAGE_HOST}"] }

networks:
  front:
  back: { internal: true }

volumes: { first: {}, second: {}, postgres: {}, s3: {}, caddy: {} }

# Needs the quittance.yaml and .env of `quittance init` beside it, and a POSTGRES_PASSWORD in that .env.
services:
  quittance:
    build: .
    init: true
    restart: unless-stopped
    # A call to the shop that is cut off has an unknown outcome, so the longest one is given time to end.
    stop_grace_period: 150s
    env_file: .env
    environment:
      HOST: 0.0.0.0
      PORT: 3000
      DATABASE_URL: postgres://quittance:${POSTGRES_PASSWORD:?add one of letters and digits to .env}@postgres/quittance
      REDIS_URL: redis://redis
    ports:
      - 127.0.0.1:3000:3000 # For the proxy that ends TLS.
    volumes:
      - ./quittance.yaml:/home/node/quittance.yaml:ro
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_started }

  postgres:
    image: postgres:15
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: quittance
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?add one of letters and digits to .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: the server that sets up a new volume listens only on its socket, and then stops.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=quittance]
      interval: 2s
      retries: 30

  # It carries only wake-ups, so it keeps nothing.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, '']

volumes:
  postgres:

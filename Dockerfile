# One image for the API, the workers and upkeep. docs/deployment.md says how to add programs to it.

FROM node:24-trixie-slim AS node

FROM rust:1.95-trixie AS build
# The Rust build also builds the web app, and embeds it.
COPY --from=node /usr/local /usr/local
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/root/.npm \
    --mount=type=cache,target=/src/target,sharing=locked \
    cargo build --release --locked --package stoa \
    && cp target/release/stoa /stoa

# Debian's own Node is too old to follow NODE_USE_ENV_PROXY, and a command has no other way out.
FROM node AS stoa
# Versions are not pinned, since Debian keeps only the newest of each. Without the marker that is removed here,
# an agent's `pip install` goes into its workspace's home instead of being refused.
# hadolint ignore=DL3008
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates curl file git jq patch postgresql-client \
        python-is-python3 python3 python3-pip python3-venv ripgrep tini unzip xz-utils zip \
    && rm -rf /var/lib/apt/lists/* /usr/lib/python3*/EXTERNALLY-MANAGED \
    && groupadd --gid 10001 stoa \
    && useradd --uid 10001 --gid stoa --no-log-init --no-create-home --home-dir /tmp stoa \
    && install --directory --owner stoa --group stoa --mode 700 /data
COPY --from=build /stoa /usr/local/bin/stoa

ENV STOA_DATA_DIR=/data STOA_LISTEN=0.0.0.0:8780
USER 10001:10001
EXPOSE 8780
# Stoa does not reap the orphans that PID 1 inherits.
ENTRYPOINT ["tini", "--", "stoa"]
CMD ["api"]

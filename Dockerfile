FROM node:24-bookworm-slim AS build
WORKDIR /src
COPY . .
RUN npm run build:exe && npm run build

FROM debian:bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates iputils-ping tzdata \
  && rm -rf /var/lib/apt/lists/* \
  && useradd --uid 1000 --home-dir /data --create-home heartbeat
COPY --from=build /src/dist/heartbeat /usr/local/bin/
COPY --from=build /src/LICENSE /src/dist/node/LICENSES.txt /src/packaging/bun-licence.txt /usr/share/doc/heartbeat-cli/
USER 1000
WORKDIR /data
VOLUME /data
ENV HEARTBEAT_CONFIG=/etc/heartbeat/heartbeat.toml HEARTBEAT_DIR=/data/heartbeat
ENTRYPOINT ["heartbeat"]
CMD ["run", "--loop"]

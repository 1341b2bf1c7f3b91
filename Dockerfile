FROM node:24.16.0-bookworm-slim AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY nest-cli.json tsconfig.json tsconfig.build.json ./
COPY scripts/bundle.mjs scripts/
COPY apps apps/
COPY libs libs/
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24.16.0-bookworm-slim
WORKDIR /app
COPY --from=build /src/node_modules node_modules/
COPY --from=build /src/dist/libs dist/libs/
COPY --from=build /src/dist/apps/gateway dist/apps/gateway/
COPY --from=build /src/dist/apps/fake-provider dist/apps/fake-provider/
COPY --from=build /src/dist/apps/console dist/apps/console/
COPY package.json LICENSE ./
COPY docs/openapi.json docs/
RUN chmod -R a+rX package.json LICENSE docs \
  && chmod +x dist/apps/gateway/src/main.js dist/apps/fake-provider/src/main.js \
  && ln -s /app/dist/apps/gateway/src/main.js /usr/local/bin/sluice \
  && ln -s /app/dist/apps/fake-provider/src/main.js /usr/local/bin/sluice-fake-provider \
  && install -d -o 1000 -g 1000 /data

# HOST=:: means every IPv6 and IPv4 address, or only the IPv4 ones on a system that has no IPv6.
# The heap gets half of the container's memory limit, because bodies are held outside it. Workers divide that half.
# The young generation's size is fixed because Node would otherwise shrink it with that limit, and collect garbage
# far more often.
ENV NODE_ENV=production HOST=:: SLUICE_DATA_DIR=/data \
  NODE_OPTIONS="--max-old-space-size-percentage=50 --max-semi-space-size=16"
USER 1000:1000
# /data is the only directory that the gateway writes to.
VOLUME /data
EXPOSE 4000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["sluice", "healthcheck"]
ENTRYPOINT ["sluice"]
CMD ["serve"]

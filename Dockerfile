FROM node:22-bookworm AS build
WORKDIR /source
COPY . .
# This builds too, through the prepare script.
RUN npx --yes npm@11.19.1 ci --no-audit --no-fund \
  && mkdir -p /polyseal/node_modules \
  && cp -r apps/cli/package.json apps/cli/bin apps/cli/dist /polyseal \
  && cp -r node_modules/better-sqlite3 node_modules/bindings node_modules/file-uri-to-path /polyseal/node_modules

FROM node:22-bookworm-slim
COPY --from=build /polyseal /opt/polyseal
RUN ln -s /opt/polyseal/bin/polyseal.js /usr/local/bin/polyseal && install -d -o node -g node /data
USER node
WORKDIR /data
ENTRYPOINT ["polyseal"]
CMD ["--help"]

# The worker images: cpu, gpu and gpu-tensorflow. Each also runs any other radioprint command. From the repository's root:
#   docker build --file infra/Dockerfile --target cpu --tag radioprint-cpu .

FROM node:26-bookworm AS build
WORKDIR /source
COPY . .
RUN npm ci --ignore-scripts && npm run build && npm prune --omit=dev --ignore-scripts
RUN mkdir /opt/radioprint && mv package.json bundle node_modules /opt/radioprint/

FROM build AS build-cuda
RUN ONNXRUNTIME_NODE_INSTALL=cuda12 node /opt/radioprint/node_modules/onnxruntime-node/script/install.js

FROM nvidia/cuda:12.8.1-cudnn-runtime-ubuntu24.04 AS gpu
# Node links against it.
RUN apt-get update && apt-get install -y --no-install-recommends libatomic1 && rm -rf /var/lib/apt/lists/*
COPY --from=build /usr/local/bin/node /usr/local/bin/
COPY --from=build-cuda /opt/radioprint /opt/radioprint
RUN install -d -o 1000 -g 1000 /var/cache/radioprint
ENV RADIOPRINT_HOME=/var/cache/radioprint
USER 1000:1000
HEALTHCHECK --start-period=60s CMD ["node", "-e", "fetch('http://127.0.0.1:9464/health').then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["node", "/opt/radioprint/bundle/dist/radioprint.js"]
CMD ["worker", "--host", "0.0.0.0", "--device", "cuda:0"]

FROM build AS build-tensorflow
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
# No GPU is visible during a build, so conda is told which CUDA to expect.
RUN CONDA_OVERRIDE_CUDA=12.8 RADIOPRINT_TENSORFLOW=/opt/tensorflow \
  node /opt/radioprint/bundle/dist/radioprint.js doctor --install-tensorflow

FROM gpu AS gpu-tensorflow
COPY --from=build-tensorflow /opt/tensorflow /opt/tensorflow
ENV RADIOPRINT_TENSORFLOW=/opt/tensorflow

FROM node:26-bookworm-slim AS cpu
COPY --from=build /opt/radioprint /opt/radioprint
RUN install -d -o 1000 -g 1000 /var/cache/radioprint
ENV RADIOPRINT_HOME=/var/cache/radioprint
USER 1000:1000
HEALTHCHECK --start-period=60s CMD ["node", "-e", "fetch('http://127.0.0.1:9464/health').then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["node", "/opt/radioprint/bundle/dist/radioprint.js"]
CMD ["worker", "--host", "0.0.0.0", "--device", "cpu"]

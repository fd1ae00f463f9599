# From the root of a checkout: docker build -f deploy/Dockerfile -t tumordask .
ARG BASE=python:3.14-slim

FROM ${BASE} AS build
COPY pyproject.toml README.md LICENSE /source/
COPY tumordask /source/tumordask
RUN python3 -m venv /opt/tumordask \
    && /opt/tumordask/bin/pip install --no-cache-dir "/source[anndata,s3,xlsx]"
COPY deploy/start.sh deploy/tls_dask.py /opt/tumordask/bin/

FROM ${BASE}
COPY --from=build /opt/tumordask /opt/tumordask
# Compiled kernels and fonts are cached under HOME, which any user id must be able to write.
ENV PATH=/opt/tumordask/bin:$PATH HOME=/tmp
USER 1000:1000
WORKDIR /data
CMD ["tumordask", "--help"]

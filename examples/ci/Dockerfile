ARG BASE=debian:12-slim
FROM $BASE
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git python3 python3-openpyxl python3-yaml \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home agent
USER agent

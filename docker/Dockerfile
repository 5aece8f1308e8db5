# From the repository's root: docker build -f docker/Dockerfile -t parkmend .
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/parkmend \
    && /opt/parkmend/bin/pip install --no-cache-dir -c requirements.lock .

FROM python:3.11-slim-bookworm
# Debian keeps only the newest build of a package, so a pinned version would soon fail to install.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium-headless-shell fonts-noto-cjk tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home parkmend \
    && install -d -o parkmend -m 700 /data
COPY --from=build /opt/parkmend /opt/parkmend
ENV PATH=/opt/parkmend/bin:$PATH \
    PARKMEND_HOME=/data \
    PARKMEND_BASELINES=/config/vendors \
    PARKMEND_ACCOUNTS=/config/accounts.json
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
# tini reaps the processes that a replaced browser leaves.
ENTRYPOINT ["tini", "--", "parkmend"]
CMD ["serve", "--host", "0.0.0.0"]

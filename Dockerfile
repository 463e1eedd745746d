FROM python:3.11-slim AS build
COPY pyproject.toml README.md LICENSE NOTICE /source/
COPY supafone_sidecar /source/supafone_sidecar
COPY adapters/supafone_adapters /source/adapters/supafone_adapters
RUN python -m venv /venv && /venv/bin/pip install --no-cache-dir '/source[postgres,redis]'

FROM python:3.11-slim
COPY --from=build /venv /venv
RUN useradd --system --uid 10001 sidecar && install -d -o sidecar -m 700 /data
USER 10001
ENV PATH=/venv/bin:$PATH SUPAFONE_DATA_DIR=/data
VOLUME /data
EXPOSE 8787
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8787/healthz')"]
ENTRYPOINT ["supafone-sidecar"]
CMD ["serve", "--host", "0.0.0.0"]

# The server: see docs/server.md.
FROM python:3.14-slim

ENV NUMBA_CACHE_DIR=/home/brogue/.cache/numba

COPY . /source
RUN pip install --no-cache-dir "/source[server]" && useradd --create-home --uid 10001 brogue

USER 10001
WORKDIR /home/brogue
# Compile the search now, so that a container starts quickly.
RUN brogue recognize /source/src/brogue/data/sample.wav

EXPOSE 2700
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:2700/health')"]
ENTRYPOINT ["brogue", "serve", "--host", "0.0.0.0"]

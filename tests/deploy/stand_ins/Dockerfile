# Stand-ins for the images that docker-compose.yml pulls. Each has the paths, user and entry point of the real one.
FROM debian-with-python AS base
ARG MIRROR
RUN rm /usr/lib/python3*/EXTERNALLY-MANAGED && mkdir /etc/uv \
    && printf 'no-index = true\nfind-links = ["%s/wheels/"]\n' "$MIRROR" >/etc/uv/uv.toml \
    && echo "deb [trusted=yes] $MIRROR/debs ./" >/etc/apt/sources.list
ENV PIP_NO_INDEX=1 PIP_FIND_LINKS=$MIRROR/wheels/ PIP_TRUSTED_HOST=172.17.0.1 HF_ENDPOINT=$MIRROR

FROM base AS busybox
RUN apt-get update && apt-get install --yes busybox && ln -s /bin/busybox /usr/local/bin/wget

FROM busybox AS nats
COPY nats-server /usr/local/bin/

FROM base AS postgres
# It finds its files only where it was installed.
ARG POSTGRES
COPY postgres $POSTGRES
COPY postgres-entrypoint.sh /
RUN useradd --uid 999 postgres && install -d -o postgres -g postgres /var/lib/postgresql
ENV PATH=$POSTGRES/bin:$PATH PGDATA=/var/lib/postgresql/18/docker
ENTRYPOINT ["sh", "/postgres-entrypoint.sh"]

FROM busybox AS listener
COPY listener.py /
USER 10001
ENTRYPOINT ["python", "-u", "/listener.py"]

FROM kibitz AS ollama
USER root
COPY ollama.py model_server.py /
RUN ln -s /bin/true /usr/local/bin/ollama
ENTRYPOINT ["python", "/ollama.py"]

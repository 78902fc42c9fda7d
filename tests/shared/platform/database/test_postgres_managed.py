"""A real server set up as providers do it: TLS only, passwords, and no superuser."""

import asyncio
import socket
import subprocess
from contextlib import ExitStack
from urllib.parse import quote, urlsplit

import pytest
import sqlalchemy as sa

from kibitz.cli.doctor.database import database as check_database
from kibitz.shared.platform.database import open_database
from kibitz.shared.platform.errors import UnavailableError
from kibitz.shared.platform.settings import Settings
from kibitz.state.migrations.upgrade import known_revisions, revision_of, upgrade
from scripts import servers
from tests.support.postgres import administer, pgbouncer, value_of

PASSWORD = "p@ss#w?rd:[%]&+é"
IS_ENCRYPTED = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"


def certificate(folder, name):
    key, file = folder / f"{name}.key", folder / f"{name}.pem"
    kind = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", key, "-out", file]
    names = ["-subj", f"/CN={name}", "-addext", "subjectAltName=DNS:localhost"]
    subprocess.run(["openssl", "req", "-x509", *kind, *names], check=True, capture_output=True)
    return file


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("managed")


@pytest.fixture(scope="module")
def stranger(folder):
    return certificate(folder, "stranger")


@pytest.fixture(scope="module")
def authority(folder):
    return certificate(folder, "server")


@pytest.fixture(scope="module")
def server(folder, authority):
    (rules := folder / "hba.conf").write_text("host all kibitz all trust\nhostssl all all all scram-sha-256\n")
    tls = [f"--ssl_cert_file={authority}", f"--ssl_key_file={folder}/server.key", f"--hba_file={rules}"]
    with ExitStack() as stack:
        try:
            url = stack.enter_context(servers.postgres_server(folder, "-F", "--ssl=on", *tls))
        except servers.NotInstalledError as error:
            pytest.skip(str(error))
        administer(url, f"CREATE ROLE \"postgres.ref\" LOGIN PASSWORD '{PASSWORD}'")
        yield url


@pytest.fixture
def url(server, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    return f"postgresql://postgres.ref:{PASSWORD}@localhost:{urlsplit(server).port}/postgres"


@pytest.mark.parametrize(
    "query",
    [
        "sslmode=require&channel_binding=require",
        "sslmode=verify-full",
        "sslmode=require&supa=base-pooler.x",
        "pgbouncer=true&connection_limit=1",
        "sslmode=verify-full&sslrootcert={authority}&connect_timeout=10",
        "sslrootcert=system&sslnegotiation=direct&gssencmode=disable&target_session_attrs=read-write",
    ],
)
async def test_a_url_as_a_provider_prints_it_connects(url, authority, query, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(authority))
    async with open_database(Settings(database_url=f"{url}?{query.format(authority=authority)}")) as database:
        for _ in range(2):
            reads = [database.read(lambda db: db.scalar(sa.text(IS_ENCRYPTED))) for _ in range(2)]
            assert await asyncio.gather(*reads) == [True, True]


@pytest.mark.parametrize(
    ("host", "query"),
    [
        ("localhost", "sslmode=require&channel_binding=require"),
        ("localhost", "sslmode=require&sslrootcert={stranger}"),
        ("localhost", "sslrootcert={stranger}"),
        ("127.0.0.1", "channel_binding=require&sslrootcert={authority}"),
    ],
)
async def test_a_server_that_cannot_prove_who_it_is_gets_no_password(url, authority, stranger, host, query):
    url = f"{url.replace('localhost', host)}?{query.format(authority=authority, stranger=stranger)}"
    with pytest.raises(UnavailableError, match=r"certificate is not trusted.*sslrootcert"):
        await value_of(url, "SELECT 1")


async def test_a_server_without_tls_is_refused_when_binding_is_required(postgres_url):
    with pytest.raises(UnavailableError, match="rejected SSL"):
        await value_of(f"{postgres_url}?channel_binding=require", "SELECT 1")


async def test_a_pooled_url_with_an_endpoint_connects(server, authority, folder, tmp_path):
    tls = ["sslmode = require", f"cert_file = {authority}", f"key_file = {folder}/server.key"]
    # Neon's own proxy takes the endpoint out before its PgBouncer sees it.
    settings = ["ignore_startup_parameters = options", *(f"client_tls_{each}" for each in tls)]
    with pgbouncer(tmp_path, server, "transaction", *settings) as pooler:
        query = f"sslmode=require&channel_binding=require&sslrootcert={authority}&options=endpoint%3Dep-cool-1"
        assert await value_of(f"{pooler.url.replace('127.0.0.1', 'localhost')}?{query}", "SELECT 1") == 1


async def test_the_name_and_the_keepalives_are_applied(url):
    def applied(db):
        connected = db.connection.driver_connection.transport.get_extra_info("socket")
        idle = connected.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL)
        return db.scalar(sa.text("SHOW application_name")), idle

    async with open_database(Settings(database_url=f"{url}?application_name=shop&keepalives_interval=7")) as database:
        assert await database.read(applied) == ("shop", 7)


async def test_a_server_that_does_not_wake_in_time_is_said():
    with socket.create_server(("127.0.0.1", 0)) as asleep, pytest.raises(UnavailableError, match="connect_timeout"):
        await value_of(f"postgresql://127.0.0.1:{asleep.getsockname()[1]}/shop?connect_timeout=1", "SELECT 1")


async def test_a_database_laid_out_as_supabase_s_is_migrated_and_kept_from_its_web_api(server, url):
    administer(server, "CREATE ROLE anon", 'CREATE DATABASE shop OWNER "postgres.ref"')
    admin, url = (each.removesuffix("postgres") + "shop" for each in (server, url))
    administer(
        admin,
        "CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions",
        'ALTER DEFAULT PRIVILEGES FOR ROLE "postgres.ref" IN SCHEMA public GRANT ALL ON TABLES TO anon',
    )
    assert "in the schema extensions" in (await check_database(Settings(database_url=url))).text
    administer(admin, 'GRANT USAGE ON SCHEMA extensions TO "postgres.ref"')
    assert (await check_database(Settings(database_url=url))).level == "ok"

    async with open_database(Settings(database_url=url)) as database:
        await database.transact(lambda db: db.execute(sa.text("CREATE TABLE theirs ()")))
        await database.transact(upgrade)
        assert await database.read(revision_of) == known_revisions()[-1]
    assert await value_of(url, "SELECT '[1,0]'::halfvec <=> '[0,1]'") == 1
    open_to_all = """
        SELECT array_agg(relname::text) FROM pg_class
        WHERE relnamespace = 'public'::regnamespace AND has_table_privilege('anon', oid, 'SELECT, INSERT')
    """
    assert await value_of(url, open_to_all) == ["theirs"]


async def test_an_installation_in_pgvector_s_schema_is_not_taken_for_one_s_own(new_database):
    url = new_database()
    administer(url, "CREATE EXTENSION vector; CREATE SCHEMA second")
    second = f"{url}?options={quote('-c search_path=second')}"
    assert await value_of(second, "SELECT to_regtype('vector') IS NOT NULL")
    administer(url, "CREATE TABLE alembic_version AS SELECT '0001' AS version_num")
    async with open_database(Settings(database_url=second)) as database:
        assert await database.read(revision_of) is None


async def test_the_doctor_leaves_pgvector_switched_off(new_database):
    url = new_database()
    assert (await check_database(Settings(database_url=url))).level == "ok"
    assert await value_of(url, "SELECT to_regtype('vector')") is None

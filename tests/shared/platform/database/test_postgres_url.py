from urllib.parse import parse_qsl, quote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kibitz.shared.platform.database.postgres_url import parse_url
from kibitz.shared.platform.errors import InvalidInputError

URL = "postgresql://ann:hunter2@db.example.com/shop"


def sent(url):
    return dict(parse_qsl(urlsplit(parse_url(url).dsn).query))


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("postgres://a:1,b,[::1]:3/x", {"host": "a,b,[::1]", "port": "1,5432,3", "dbname": "x"}),
        ("postgresql://%2Frun%2Fpg:5433", {"host": "/run/pg", "port": "5433"}),
        ("postgresql://me@localhost/x?host=/run/pg", {"user": "me", "host": "/run/pg", "dbname": "x"}),
        ("postgresql+asyncpg://me@site:pw@h?ssl=true", {"user": "me@site", "password": "pw", "host": "h"}),
        ("postgresql://h:5/x?user=me@site&password=a+b", {"user": "me@site", "password": "a+b", "port": "5"}),
        ("postgresql:///x?hostaddr=10.0.0.1&sslmode=&\n", {"host": "10.0.0.1", "dbname": "x"}),
    ],
)
def test_each_form_of_libpq_is_read(url, expected):
    assert expected.items() <= sent(url).items()


@pytest.mark.parametrize("password", ["p@ss", "@@", "a/b?c#d", "50%off", "[x]:y&z=1+2", "12/34", "a?b=c", "ñ é"])
def test_a_password_may_be_pasted_as_it_is(password):
    url = f"postgresql://ann:{password}@db.example.com:6543/shop?sslmode=require"
    assert sent(url) == sent(url.replace(password, quote(password, safe=""))) | {"password": password}


@given(st.text("ab1@/?=&:#,[] ", min_size=1, max_size=12))
def test_no_password_leads_to_another_host_or_into_a_message(password):
    def outcome(written):
        try:
            return sent(f"postgresql://ann:{written}@db.example.com/shop")
        except InvalidInputError as error:
            return str(error)

    right = {"user": "ann", "password": password, "host": "db.example.com", "dbname": "shop"}
    assert outcome(quote(password, safe="")) == right
    assert outcome(password) in (right, outcome("a@b/c"))


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("sslmod=require", "`sslmod`. Write `sslmode=`"),
        ("SSLMode=require", "`SSLMode`. Write `sslmode=`"),
        ("pasword=hunter2", "`pasword`. Write `password=`"),
        ("password:hunter2", "`password`"),
        ("password=a&hunter2", "& as %26"),
        ("password=a&hunter2=b", "& as %26"),
        ("sslmode", "`sslmode` with no value"),
        ("search_path=shop", "options=-c%20search_path%3DVALUE"),
        ("sslmode=required", "`sslmode` must be one of"),
        ("sslmode=require?channel_binding=require", "second `?`"),
        ("supa=base-pooler.x?sslmode=require", "second `?`"),
        ("channel_binding=required", "`channel_binding` must be one of"),
        ("connect_timeout=10s", "`connect_timeout` must be a whole number"),
        ("port=70000", "port"),
        ("password=hunter2%ff", "%25"),
        ("sslrootcert=absent.pem", "absent.pem`, and that file cannot be read"),
        ("sslmode=verify-ca", "needs `sslrootcert`"),
        ("sslmode=disable&channel_binding=require", "cannot have `sslmode=disable`"),
        ("require_auth=scram-sha-256", "`require_auth`, which Kibitz cannot honour"),
        ("gssencmode=require", "`gssencmode`, which Kibitz cannot honour"),
        ("sslcertmode=require", "`sslcertmode`, which Kibitz cannot honour"),
        ("sslcrldir=/revoked", "`sslcrldir`, which Kibitz cannot honour"),
        ("hostaddr=10.0.0.1", "`hostaddr`"),
        pytest.param("options=" + "x" * 10_000, "10,000 characters", id="long"),
    ],
)
def test_a_fault_is_named_without_the_password(query, said, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(InvalidInputError) as refusal:
        parse_url(f"{URL}?{query}")
    assert said in str(refusal.value)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("query", "mode"),
    [
        ("sslmode=require&channel_binding=require", "verify-full"),
        ("sslmode=require&channel_binding=prefer", "require"),
        ("sslrootcert=system", "verify-full"),
        (f"sslrootcert={__file__}", "verify-ca"),
        ("sslmode=prefer&requiressl=1", "require"),
        ("sslmode=verify-full&ssl=true", "verify-full"),
    ],
)
def test_the_strongest_request_for_security_holds(query, mode):
    assert sent(f"{URL}?{query}")["sslmode"] == mode


def test_the_variables_of_libpq_ask_for_security_too(monkeypatch):
    monkeypatch.setenv("PGCHANNELBINDING", "require")
    assert sent(URL)["sslmode"] == "verify-full"
    monkeypatch.setenv("PGREQUIREAUTH", "scram-sha-256")
    with pytest.raises(InvalidInputError, match="PGREQUIREAUTH"):
        parse_url(URL)


def test_options_are_split_into_settings_and_what_a_proxy_routes_by():
    url = parse_url(URL + "?options=" + quote(r"-c a=1 endpoint=ep-cool-1 -cb=x\ y --work-mem=8MB"))
    assert (url.startup, url.settings) == ({"options": "endpoint=ep-cool-1"}, {"a": "1", "b": "x y", "work_mem": "8MB"})
    assert "hunter2" not in repr(url)

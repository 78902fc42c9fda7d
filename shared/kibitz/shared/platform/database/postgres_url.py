"""Reads a libpq URL. asyncpg knows some of libpq's parameters, and would send the others to the server as settings."""

import difflib
import os
import re
import ssl
from dataclasses import dataclass
from urllib.parse import unquote, urlencode

import certifi

from kibitz.shared.platform.errors import InvalidInputError

_MAX_LENGTH = 10_000
_CONNECT_SECONDS = 10
_SSL_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
_FILES = ("sslrootcert", "sslcert", "sslkey", "sslcrl")
_FOR_ASYNCPG = {
    *("host", "port", "dbname", "user", "password", "passfile", "service", "target_session_attrs"),
    *("sslmode", "sslpassword", "sslnegotiation", "ssl_min_protocol_version", "ssl_max_protocol_version", *_FILES),
    *("krbsrvname", "gsslib"),
}
_FOR_SOCKET = ("keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout")
_FOR_US = {
    *("application_name", "fallback_application_name", "options", "connect_timeout", "hostaddr", "pgbouncer"),
    *("channel_binding", "ssl", "requiressl", *_FOR_SOCKET),
}
# None bears on safety or on what is stored. The second line is what providers add for other languages' clients.
_IGNORED = {
    *("client_encoding", "sslcompression", "load_balance_hosts", "max_protocol_version"),
    *("supa", "workaround", "connection_limit", "pool_timeout", "uselibpqcompat"),
}
# What asyncpg cannot do, each with the values that do not ask for it.
_UNSUPPORTED: dict[str, tuple[str, ...]] = {
    "gssencmode": ("disable", "prefer"),
    "gssdelegation": ("0",),
    "sslcertmode": ("allow",),
    "sslsni": ("1",),
    "min_protocol_version": ("3.0",),
    "replication": ("0", "false", "off", "no"),
    **dict.fromkeys(("require_auth", "requirepeer", "sslcrldir", "sslkeylogfile"), ()),
    **dict.fromkeys(("scram_client_key", "scram_server_key"), ()),
    **dict.fromkeys(("oauth_issuer", "oauth_client_id", "oauth_client_secret", "oauth_scope"), ()),
}
_KNOWN = _FOR_ASYNCPG | _FOR_US | _IGNORED | set(_UNSUPPORTED)
_CHOICES = {
    "sslmode": _SSL_MODES,
    "ssl": ("true", *_SSL_MODES),
    "requiressl": ("0", "1"),
    "channel_binding": ("disable", "prefer", "require"),
    "sslnegotiation": ("postgres", "direct"),
    "target_session_attrs": ("any", "read-write", "read-only", "primary", "standby", "prefer-standby"),
    "pgbouncer": ("true", "false"),
}
# Those that libpq also takes from a variable, such as PGSSLMODE, and that can ask for security.
_IN_ENVIRONMENT = (
    *("sslmode", "sslrootcert", "channel_binding", "require_auth"),
    *("requirepeer", "gssencmode", "sslcertmode", "sslcrldir"),
)

_HOST = r"(\[[\w:.%]+\]|[\w.%-]*)(?::(\d{0,5}))?"
_ADDRESS = re.compile(rf"(?P<hosts>{_HOST}(?:,{_HOST})*)(?:/(?P<dbname>[^?@]*))?(?:\?(?P<query>(?:[^=@]*(?:=.*)?)))?")
_WORD = r"(?:\\.|[^\s\\])"
_SETTING = re.compile(rf"(?<!\S)(?:-c\s*|--)([\w.-]+)=({_WORD}*)")


@dataclass(frozen=True, repr=False)
class PostgresUrl:
    dsn: str
    """With only what asyncpg knows."""
    database: str | None
    connect_seconds: int | None
    startup: dict[str, str]
    """Sent before logging in, for a proxy may route by it."""
    settings: dict[str, str]
    """The server's settings, which a pooler would refuse at that point."""
    tcp: dict[str, int]
    is_pooled: bool


def parse_url(text: str) -> PostgresUrl:
    given = _parameters(text.strip())
    if mode := given.get("ssl") or ("require" if given.get("requiressl") == "1" else None):
        modes = given.get("sslmode", "disable"), "require" if mode == "true" else mode
        given["sslmode"] = max(modes, key=_SSL_MODES.index)
    for name in _IN_ENVIRONMENT:
        if name not in given and (value := os.environ.get(variable := f"PG{name.replace('_', '').upper()}")):
            _check(name, value, variable)
            given[name] = value
    if (address := given.get("hostaddr")) and given.setdefault("host", address) != address:
        raise _error("has both a host and `hostaddr`, and Kibitz can use only one")
    given |= _verification(given)
    for name in _FILES:
        if name in given and not os.access(given[name], os.R_OK):
            raise _error(f"has `{name}={given[name]}`, and that file cannot be read")
    options = given.get("options", "")
    startup = {
        "application_name": given.get("application_name") or given.get("fallback_application_name"),
        "options": _SETTING.sub("", options).strip(),
    }
    return PostgresUrl(
        dsn="postgresql://?" + urlencode({name: value for name, value in given.items() if name in _FOR_ASYNCPG}),
        database=given.get("dbname"),
        connect_seconds=int(given.get("connect_timeout", _CONNECT_SECONDS)) or None,
        startup={name: value for name, value in startup.items() if value},
        settings={
            name.replace("-", "_").lower(): re.sub(r"\\(.)", r"\1", value) for name, value in _SETTING.findall(options)
        },
        tcp={"keepalives": 1} | {name: int(given[name]) for name in _FOR_SOCKET if name in given},
        is_pooled=given.get("pgbouncer") == "true",
    )


def _parameters(text: str) -> dict[str, str]:
    """All parts of the URL, under libpq's names for them. As there, the query has the last word."""
    if len(text) > _MAX_LENGTH:
        raise _error(f"has more than {_MAX_LENGTH:,} characters")
    login, address = _split(text.partition("://")[2])
    user, _, password = login.partition(":")
    hosts, ports = zip(*(re.findall(_HOST, each)[0] for each in address["hosts"].split(",")), strict=True)
    port = ",".join(each or "5432" for each in ports) if any(ports) else ""
    parts = {"user": user, "password": password, "host": ",".join(hosts), "port": port, "dbname": address["dbname"]}
    given = {name: _decoded(value) for name, value in parts.items() if value}
    query, follows_password = address["query"] or "", False
    for name, equals, value in (pair.partition("=") for pair in query.split("&") if pair):
        name = "dbname" if name == "database" else name
        if name not in _KNOWN or not equals:
            # It may be a piece of a password that was not escaped.
            raise _ambiguous() if "@" in query or follows_password else _unknown(name)
        follows_password = name.endswith("password")
        if re.search(r"\?\w+=", value):
            raise _error("has a second `?`. Join its parameters with `&`")
        # Form encoders write the spaces between options as `+`. Elsewhere it is itself, as in libpq.
        if value := _decoded(value.replace("+", " ") if name == "options" else value):
            _check(name, value, "KIBITZ_DATABASE_URL")
            given[name] = value
    if not all(each.isdecimal() and 0 < int(each[:6]) < 2**16 for each in given.get("port", "5432").split(",")):
        raise _error("has a port that is not a number from 1 to 65535")
    return given


def _split(rest: str) -> tuple[str, re.Match[str]]:
    """People paste passwords unescaped, so the login ends at the first `@` that an address follows."""
    for start in (0, *(at.end() for at in re.finditer("@", rest))):
        if address := _ADDRESS.fullmatch(rest, start):
            login = rest[:start].removesuffix("@")
            user, _, password = login.partition(":")
            if "/" in user or "/" in password.partition("@")[2]:
                raise _ambiguous()
            return login, address
    raise _error("must look like postgresql://USER:PASSWORD@HOST:PORT/NAME")


def _decoded(text: str) -> str:
    # The first is what bytes that are no UTF-8 become.
    if re.search("[\ufffd\0]", decoded := unquote(text)):
        raise _error("has a % that stands for no character. Write it as %25")
    return decoded


def _check(name: str, value: str, source: str) -> None:
    if name in _UNSUPPORTED and value not in _UNSUPPORTED[name]:
        raise InvalidInputError(
            f"{source} sets `{name}`, which Kibitz cannot honour. Take it out. "
            "To be sure of the server, use sslmode=verify-full."
        )
    if name in _CHOICES and value not in _CHOICES[name]:
        raise InvalidInputError(f"In {source}, `{name}` must be one of: {', '.join(_CHOICES[name])}.")
    if name in ("connect_timeout", *_FOR_SOCKET) and not re.fullmatch("[0-9]{1,9}", value):
        raise InvalidInputError(f"In {source}, `{name}` must be a whole number.")


def _verification(given: dict[str, str]) -> dict[str, str]:
    """asyncpg has no channel binding. A checked certificate and host name keep out the same man in the middle."""
    mode, roots = given.get("sslmode"), given.get("sslrootcert")
    # Anyone can get a certificate from a public authority, so with those only the name proves something.
    if given.get("channel_binding") == "require" or roots == "system":
        if mode == "disable":
            raise _error("asks for a verified server, and so cannot have `sslmode=disable`")
        mode = "verify-full"
    elif roots and not mode:
        mode = "verify-ca"
    # Unlike a Path, this does not fail for a user who has no home, as in a container.
    has_roots = roots or os.access(os.path.expanduser("~/.postgresql/root.crt"), os.F_OK)  # noqa: PTH111
    if roots == "system" or (mode == "verify-full" and not has_roots):
        return {"sslmode": "verify-full", "sslrootcert": ssl.get_default_verify_paths().cafile or certifi.where()}
    if mode == "verify-ca" and not has_roots:
        raise _error("has `sslmode=verify-ca`, which needs `sslrootcert`")
    return {"sslmode": mode} if mode else {}


def _unknown(name: str) -> InvalidInputError:
    if name in _KNOWN:
        return _error(f"has `{name}` with no value")
    # With its `=` mistyped, the name runs on into the value.
    name = re.split(r"[^\w.-]", name)[0]
    if close := difflib.get_close_matches(name.lower(), _KNOWN, n=1, cutoff=0.75):
        return _error(f"has the unknown parameter `{name}`. Write `{close[0]}=`, if that is what you meant")
    return _error(f"has the unknown parameter `{name}`. A server's setting is written options=-c%20{name}%3DVALUE")


def _ambiguous() -> InvalidInputError:
    return _error(
        "has an unknown parameter, or can be read in two ways. In a name or password, write @ as %40, / as %2F, "
        "? as %3F and & as %26"
    )


def _error(fault: str) -> InvalidInputError:
    return InvalidInputError(f"KIBITZ_DATABASE_URL {fault}.")

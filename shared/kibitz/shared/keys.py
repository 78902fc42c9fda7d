"""Who may call, for every port that Kibitz listens on."""

import hmac
import ipaddress
from collections.abc import Iterable

from kibitz.shared.errors import ForbiddenError, InvalidInputError, UnauthenticatedError
from kibitz.shared.settings import Settings


def has_keys(settings: Settings) -> bool:
    return bool(settings.api_keys or settings.admin_keys)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def listening_host(settings: Settings) -> str:
    if not has_keys(settings) and not is_loopback(settings.host):
        raise InvalidInputError(
            f"With no keys, Kibitz listens only on loopback. Set KIBITZ_API_KEYS to use {settings.host}."
        )
    return settings.host


def check_key(settings: Settings, authorization: str, *, admin: bool) -> None:
    """Takes the value of an `Authorization` header. With no keys set, everyone passes."""
    scheme, _, key = authorization.partition(" ")
    offered = key.strip() if scheme.lower() == "bearer" else ""
    if not has_keys(settings) or _is_among(offered, settings.admin_keys):
        return
    if not _is_among(offered, settings.api_keys):
        raise UnauthenticatedError("Send a valid key as `Authorization: Bearer KEY`.")
    if admin:
        raise ForbiddenError("This needs one of the keys in KIBITZ_ADMIN_KEYS.")


def _is_among(offered: str, keys: Iterable[str]) -> bool:
    return any(hmac.compare_digest(offered.encode(), key.encode()) for key in keys)

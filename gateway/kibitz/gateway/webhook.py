"""Tells staff of each hand-off by a POST that is signed as Standard Webhooks describes."""

import base64
import json
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from standardwebhooks import Webhook

from kibitz.contracts.v1.outbox_pb2 import OutboxEntry, Settlement
from kibitz.gateway.outbox import excerpt, inbox_link, send_forever
from kibitz.shared.agents.outbox import WEBHOOK
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.settings import Settings
from kibitz.shared.web.fetch import FetchError, fetch, parsed_url
from kibitz.shared.web.retry_after import retry_after

_SHORTEST_SECRET_BYTES = 24


class Endpoint(NamedTuple):
    url: str
    signer: Webhook


def endpoint_of(settings: Settings) -> Endpoint | None:
    """Checks the settings. No error quotes them, for a URL may hold a secret too."""
    if settings.handoff_webhook_url is None:
        return None
    url = settings.handoff_webhook_url.get_secret_value().strip()
    try:
        parsed_url(url)
    except FetchError as error:
        raise InvalidInputError(f"KIBITZ_HANDOFF_WEBHOOK_URL: {error}") from None
    secret = settings.handoff_webhook_secret.get_secret_value() if settings.handoff_webhook_secret else ""
    encoded, key = secret.strip().removeprefix("whsec_").rstrip("="), b""
    with suppress(ValueError):
        key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    if len(key) < _SHORTEST_SECRET_BYTES:
        raise InvalidInputError(
            f"KIBITZ_HANDOFF_WEBHOOK_SECRET: the webhook needs at least {_SHORTEST_SECRET_BYTES} bytes in base64. "
            "Make them with: echo whsec_$(openssl rand -base64 32)"
        )
    return Endpoint(url, Webhook(key))


def start_webhook(runtime: Runtime) -> None:
    if (endpoint := endpoint_of(runtime.settings)) is None:
        return
    url, signer = endpoint

    async def send(entry: OutboxEntry) -> Settlement:
        if not entry.HasField("handoff"):
            return Settlement()
        body, message_id, now = _event(runtime, entry), f"msg_{entry.id}", datetime.now(UTC)
        headers = {
            "Content-Type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": signer.sign(message_id, now, body),
        }
        answer = await fetch(
            url,
            method="POST",
            headers=headers,
            body=body,
            trusted="all",
            follows=lambda _: False,
            reads=lambda _: False,
        )
        if 200 <= answer.status < 300:
            return Settlement()
        advice = " No redirect is followed." if 300 <= answer.status < 400 else ""
        problem = f"{parsed_url(url).host} answered {answer.status}.{advice}"
        return Settlement(problem=problem, retry_seconds=retry_after(answer.headers))

    runtime.spawn(send_forever(runtime, WEBHOOK, send))


def _event(runtime: Runtime, entry: OutboxEntry) -> bytes:
    handoff = entry.handoff
    data = {
        "id": handoff.id,
        "agent": handoff.room.agent,
        "excerpt": excerpt(entry),
        "open": not handoff.closed_at,
        "link": inbox_link(runtime.settings, handoff.id),
    }
    opened_at = datetime.fromtimestamp(handoff.opened_at, UTC).isoformat()
    return json.dumps({"type": "handoff.opened", "timestamp": opened_at, "data": data}).encode()

"""A visitor's identity: a random id, signed, which their browser keeps."""

import hmac
import secrets

from kibitz.gateway.http.context import GatewayContext
from kibitz.shared.platform.errors import UnauthenticatedError


class UnknownVisitorError(UnauthenticatedError):
    """The page answers this by asking for a new identity."""

    code = "unknown_visitor"


class Identities:
    def __init__(self, context: GatewayContext) -> None:
        self._context = context
        chosen = context.runtime.settings.web_secret
        self._secret = chosen.get_secret_value().encode() if chosen else b""

    async def mint(self) -> str:
        return await self._token(secrets.token_hex(16))

    async def user_of(self, token: str) -> str:
        visitor_id = token.partition(".")[0]
        if not hmac.compare_digest(token.encode(), (await self._token(visitor_id)).encode()):
            raise UnknownVisitorError("This server did not give out that identity.")
        return f"web:{visitor_id}"

    async def _token(self, visitor_id: str) -> str:
        secret = self._secret or await self._context.signing_key("web visitors")
        return f"{visitor_id}.{hmac.new(secret, visitor_id.encode(), 'sha256').hexdigest()}"

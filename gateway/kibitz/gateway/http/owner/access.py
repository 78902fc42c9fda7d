"""Who may look behind the scenes. No cookie is involved, so no other site can act as the owner."""

from fastapi import Request

from kibitz.gateway.http.context import context_of
from kibitz.gateway.http.web.origins import SameOriginRoute
from kibitz.shared.keys import check_key


class OwnerRoute(SameOriginRoute):
    """It takes an admin key. With no keys set, it is for this machine's programs and Kibitz's own pages."""

    admin = True

    async def admit(self, request: Request) -> None:
        await super().admit(request)
        check_key(context_of(request).runtime.settings, request.headers.get("authorization", ""), admin=self.admin)


class MetricsRoute(OwnerRoute):
    """Any key will do, for metrics hold nothing of a person's."""

    admin = False

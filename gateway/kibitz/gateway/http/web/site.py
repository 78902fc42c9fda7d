"""The state that the page's routes keep between requests."""

from fastapi import Request

from kibitz.gateway.http.context import GatewayContext
from kibitz.gateway.http.web.identities import Identities
from kibitz.gateway.http.web.live_replies import LiveReplies
from kibitz.gateway.http.web.rate_limits import RateLimits


class Site:
    def __init__(self, context: GatewayContext) -> None:
        self.context = context
        self.runtime = context.runtime
        self.identities = Identities(context)
        self.rates = RateLimits(self.runtime.settings.web_messages_per_minute, self.runtime.clock)
        self.replies = LiveReplies(self.runtime)


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site

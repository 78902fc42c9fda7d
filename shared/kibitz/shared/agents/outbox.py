"""The routes by which a hand-off's news leaves Kibitz."""

WEBHOOK, STAFF_CHANNEL = "webhook", "staff_channel"
"""They tell staff of a new hand-off."""
REPLY = "reply"
"""Takes staff's messages and the bot's notices to a person whose gateway pushes its replies."""

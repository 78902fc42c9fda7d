"""Whose budget, and whose share of the workers, the work counts against. It follows it from service to service."""

from contextvars import ContextVar

PAYER_HEADER = "Kibitz-Payer"

payer: ContextVar[str] = ContextVar("payer", default="")
"""The digest of a user's id, or nothing for work that no one asked for."""

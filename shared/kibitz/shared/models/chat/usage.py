"""Sums of token counts."""

from kibitz.contracts.stored.v1.message_pb2 import Usage


def add_usage(total: Usage, more: Usage) -> None:
    total.model_calls += more.model_calls
    total.input_tokens += more.input_tokens
    total.output_tokens += more.output_tokens


def tokens_of(usage: Usage) -> int:
    return usage.input_tokens + usage.output_tokens

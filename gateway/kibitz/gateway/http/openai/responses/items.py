"""Reads the items of `input` as chat messages."""

from typing import Any

from kibitz.gateway.http.openai.transcript import check_count
from kibitz.shared.platform.errors import InvalidInputError

_SYSTEM_ROLES = ("system", "developer")


def read_items(items: Any) -> tuple[list[Any], str | None]:
    """Gives the messages, and the id of the last reply that is only referred to.

    That reply stands for the conversation up to it, so of the messages before it only the system's are kept.
    """
    if isinstance(items, str):
        return [{"role": "user", "content": items}], None
    if not isinstance(items, list) or not items:
        raise InvalidInputError("`input` must be text, or a list of at least one item.")
    check_count(items)
    system: list[Any] = []
    messages: list[Any] = []
    reference = None
    for item in items:
        if type(item) is dict and "role" in item:
            messages.append(item)
            continue
        match item:
            case {"id": str(item_id)} if item.get("type") in (None, "item_reference"):
                reference = item_id
                system += [each for each in messages if each["role"] in _SYSTEM_ROLES]
                messages.clear()
            case {"type": str(kind)} if kind.endswith("_call_output"):
                output = item.get("output")
                messages.append({"role": "tool", "content": output if isinstance(output, str | list) else None})
            case {"type": str(kind)} if kind.endswith("_call") or kind.startswith(("reasoning", "mcp_")):
                pass
            case _:
                raise InvalidInputError(
                    "An item of `input` must be a message with a `role`, an `item_reference`, reasoning, "
                    "or a tool's call or output."
                )
    if not messages:
        raise InvalidInputError("`input` must end with a message of the user's.")
    return system + messages, reference

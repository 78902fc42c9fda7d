"""Which turns may become training data. `tag_interpreter` records them, and `kibitz dataset` exports them."""

from kibitz.contracts.v1.turn_pb2 import Room


def transcript_step(agent: str) -> str:
    return f"{agent}/transcript"


def may_be_exported(room: Room) -> bool:
    """Discord forbids training on its messages. A channel's history can hold anyone's, so no channel qualifies."""
    return bool(room.owner) and not room.owner.startswith("discord:")

"""The commands that a button stands for."""

from kibitz.contracts.stored.v1.command_pb2 import VERB_ACCEPT, VERB_DROP, VERB_MORE, VERB_REJECT, Command
from kibitz.contracts.stored.v1.turn_pb2 import Gesture


def commands_of(gesture: Gesture) -> list[Command]:
    match gesture.WhichOneof("kind"):
        case "accept_item":
            return [Command(verb=VERB_ACCEPT, item_ids=[gesture.accept_item])]
        case "reject_item":
            return [Command(verb=VERB_REJECT, item_ids=[gesture.reject_item]), Command(verb=VERB_MORE)]
        case "more":
            return [Command(verb=VERB_MORE)]
        case "remove":
            return [Command(verb=VERB_DROP, key=gesture.remove.key, value=gesture.remove.value)]
    return []

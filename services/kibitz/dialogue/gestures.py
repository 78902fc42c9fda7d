"""What a button means, in the terms of an understood message."""

from kibitz.contracts.v1.common_pb2 import INTENT_ACCEPT, INTENT_PROVIDE_PREFERENCE, INTENT_REJECT
from kibitz.contracts.v1.intent_pb2 import CHANGE_REMOVE, ConstraintChange, Understanding
from kibitz.contracts.v1.turn_pb2 import Gesture


def meaning_of(gesture: Gesture) -> Understanding | None:
    match gesture.WhichOneof("kind"):
        case "accept_item":
            return Understanding(intents=[INTENT_ACCEPT], accepted=[gesture.accept_item])
        case "reject_item":
            return Understanding(intents=[INTENT_REJECT], rejected=[gesture.reject_item], wants_offer=True)
        case "more":
            return Understanding(wants_offer=True)
        case "remove":
            removal = ConstraintChange(change=CHANGE_REMOVE, constraint=gesture.remove)
            return Understanding(intents=[INTENT_PROVIDE_PREFERENCE], changes=[removal])
    return None

"""What the span of a reading shows."""

from google.protobuf.json_format import MessageToDict
from pydantic_core import to_json

from kibitz.contracts.stored.v1.command_pb2 import VERB_DROP, Command, Dropped, Reading
from kibitz.contracts.stored.v1.turn_pb2 import Intent
from kibitz.shared.agents.turns.commands import CONSTRAINING, intents_of, keys_of, reader_name, verb_name
from kibitz.shared.platform.telemetry import names
from kibitz.shared.platform.telemetry.attributes import SpanAttributes, records_content, table


def reading_attributes(reading: Reading) -> SpanAttributes:
    commands = reading.commands
    yield names.READER, reader_name(commands[0].reader) if commands else "answers"
    rows = [*(_row(each, "") for each in commands), *(_row(it.command, _reason(it)) for it in reading.dropped)]
    yield names.COMMANDS, to_json(rows).decode()
    yield names.INTENTS, [Intent.Name(each).removeprefix("INTENT_").lower() for each in intents_of(commands)]
    yield names.CHANGED_KEYS, keys_of(each for each in commands if each.key and each.verb in (*CONSTRAINING, VERB_DROP))
    yield names.NAMED_ITEMS, table({"id": item, "as": verb_name(it.verb)} for it in commands for item in it.item_ids)
    if records_content():
        yield names.UNDERSTANDING, to_json(MessageToDict(reading, preserving_proto_field_name=True)).decode()


def _row(command: Command, dropped: str) -> dict[str, str]:
    # A key that did not pass the validator may be a person's word.
    key = "" if dropped else command.key
    return {"do": verb_name(command.verb), "key": key, "reader": reader_name(command.reader), "dropped": dropped}


def _reason(dropped: Dropped) -> str:
    return Dropped.Reason.Name(dropped.reason).removeprefix("REASON_").lower().replace("_", " ")

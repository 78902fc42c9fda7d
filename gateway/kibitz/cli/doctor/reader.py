"""Scores the connected model as a reader of messages, beside the local reader."""

import asyncio
from contextlib import suppress
from importlib.resources import files

import yaml

from kibitz.cli.doctor.findings import TIMEOUT_SECONDS, Finding
from kibitz.contracts.stored.v1 import command_pb2 as verbs
from kibitz.contracts.stored.v1.command_pb2 import Command, Reading
from kibitz.contracts.stored.v1.dialogue_state_pb2 import DialogueState
from kibitz.contracts.v1.intent_pb2 import UnderstandRequest
from kibitz.intent.domain.domain import Domain
from kibitz.intent.understanding import understand
from kibitz.shared.agents.agent import Agent, CatalogSpec, ConstraintSpec, FieldRoles, FilterSpec
from kibitz.shared.agents.catalog import CatalogItem
from kibitz.shared.agents.turns.commands import verb_name
from kibitz.shared.models.chat.choice import DEFAULT_MODEL
from kibitz.shared.models.chat.client import ModelClient
from kibitz.shared.models.encoders.loader import encoder_for
from kibitz.shared.platform.settings import Settings

_CATALOG = CatalogSpec(
    domain="home furnishings",
    constraints=tuple(ConstraintSpec(key=key) for key in ("category", "colour", "price", "others")),
    filters=(
        *(FilterSpec(type="word_in", keys=(key,), field=key) for key in ("category", "colour")),
        FilterSpec(type="value_range", keys=("price",), field="price"),
    ),
    roles=FieldRoles(price="price"),
)
_AGENT = Agent(name="doctor", catalog=_CATALOG)
# An unexpected command makes a reading wrong only if it has one of these verbs.
_HARMFUL_VERBS = (verbs.VERB_REQUIRE, verbs.VERB_ACCEPT, verbs.VERB_REJECT)
_LOCAL_ADVICE = "Put `reader: local` in the manifest, and the model will only write replies."


async def reading(settings: Settings) -> Finding:
    if not settings.has_model:
        return Finding("ok", "The local reader reads messages.")
    shop = yaml.safe_load(files(__package__).joinpath("readings.yaml").read_bytes())
    items = [CatalogItem(row.pop("id"), row.pop("name"), row) for row in shop["items"]]
    domain = await asyncio.to_thread(lambda: Domain(_CATALOG, "en", items, [], encoder_for(_AGENT, settings)))
    marks: list[tuple[bool, bool]] = []
    # A slow model is judged on the messages that it gets through.
    with suppress(TimeoutError):
        async with ModelClient(settings) as client, asyncio.timeout(TIMEOUT_SECONDS * 0.8):
            for case in shop["cases"]:
                state = DialogueState(current=case.get("shown"), last_offer=case.get("shown"))
                request = UnderstandRequest(text=case["message"], state=state)
                by_model = await understand(request, _AGENT, domain, client)
                if by_model.model_unavailable:
                    return Finding("error", by_model.notices[0])
                local = await understand(request, _AGENT, domain, None)
                model_was_used = by_model.commands[0].reader == verbs.READER_MODEL
                marks.append(
                    (model_was_used and _is_right(by_model, case["commands"]), _is_right(local, case["commands"]))
                )
    name = settings.model or DEFAULT_MODEL
    if not marks:
        return Finding("off", f"{name} is too slow to read messages. {_LOCAL_ADVICE}")
    model_score, local_score = map(sum, zip(*marks, strict=True))
    scores = f"{name} reads {model_score} of {len(marks)} test messages rightly, and the local reader {local_score}."
    if local_score > model_score:
        return Finding("off", f"{scores} The local reader does better. {_LOCAL_ADVICE}")
    return Finding("ok", scores)


def _is_right(read: Reading, expected: list[str]) -> bool:
    harmful = {_as_text(each) for each in read.commands if each.verb in _HARMFUL_VERBS}
    return harmful <= set(expected) <= set(map(_as_text, read.commands))


def _as_text(command: Command) -> str:
    value = f"{command.bounds.high:g}" if command.HasField("bounds") else command.value
    constraint = [command.key, value] if command.verb == verbs.VERB_REQUIRE else []
    return " ".join([verb_name(command.verb), *constraint, *command.item_ids])

"""The owner's exported answers: they are put in force for a run, and each is a conversation of it."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from kibitz.cli.evaluation.conversations import ScriptedConversation, ScriptedTurn
from kibitz.cli.evaluation.expectations import ExpectedTurn
from kibitz.contracts.v1.corrections_pb2 import CorrectionRef, ListCorrectionsRequest, PutCorrectionRequest
from kibitz.contracts.v1.corrections_rpc import CorrectionClient
from kibitz.gateway.answers import Answer, Answers
from kibitz.shared.authoring.manifest.sources import SourceFiles
from kibitz.shared.platform.errors import InvalidInputError

MAX_ANSWERS_BYTES = 256 * 2**20


def read_answers(path: Path, agent: str) -> list[Answer]:
    file = SourceFiles(path.parent).read_path(path, MAX_ANSWERS_BYTES)
    try:
        exported = Answers.model_validate_json(file.content.removeprefix("\ufeff".encode())).answers
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "It"
        raise InvalidInputError(f"{file.name} is no export of the page Answers. {where}: {problem['msg']}.") from error
    if own := [each for each in exported if each.agent == agent and each.wordings]:
        return list(own)
    others = ", ".join(sorted({each.agent for each in exported} - {agent}))
    raise InvalidInputError(f"{file.name} has no answers of {agent}.{f' It has some of {others}.' if others else ''}")


def conversations_of(answers: Sequence[Answer], path: Path) -> list[ScriptedConversation]:
    return [
        ScriptedConversation(
            wording, [ScriptedTurn(path.name, ExpectedTurn.model_validate({"say": wording, "reply": each.text}))]
        )
        for each in answers
        if each.kind == "answer"
        for wording in each.wordings
    ]


async def put_in_force(client: CorrectionClient, agent: str, answers: Sequence[Answer]) -> None:
    """In place of those of an earlier run."""
    for old in (await client.list_corrections(ListCorrectionsRequest(agent=agent))).corrections:
        await client.delete_correction(CorrectionRef(id=old.id))
    for each in answers:
        await client.put_correction(PutCorrectionRequest(correction=each.correction()))

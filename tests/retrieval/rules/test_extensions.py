import re
from pathlib import Path

import pytest

from kibitz.contracts.stored.v1.dialogue_state_pb2 import DialogueState
from kibitz.contracts.v1.retrieval_pb2 import AssessRequest
from kibitz.retrieval.rules.catalog_rules import CatalogRules
from kibitz.shared.agents.agent import ConstraintSpec
from kibitz.shared.authoring.load import load_agent
from kibitz.shared.platform.errors import InvalidInputError
from tests.support.rules import Shop, merged_values, refuse, revision, rule, want

MANUAL = Path(__file__).parents[3] / "docs/filters.md"
FAULTY = """
from kibitz.shared.extensions import *

class Divides(ItemFilter):
    def matches(self, item, values):
        return 1 / 0

class Short(Filter):
    def wanted(self, values, candidates):
        return Verdict([True], [False])

class Unfinished(Filter):
    pass

class Chatty(ConstraintMerger):
    def merge(self, old, new):
        return "text"

class Exits(ConstraintStatus):
    def check(self, values):
        raise SystemExit("bye")
"""


def faulty(*filters, source=FAULTY, **constraint):
    constraints = (ConstraintSpec(key="k", **constraint),)
    return Shop({"a": {}, "b": {}}, *filters, constraints=constraints, extensions={"own.py": source})


async def test_the_manuals_example_works(tmp_path):
    for name, content in re.findall(r"`([\w.]+)`:\n\n```\w+\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL):
        (tmp_path / name).write_text(content, encoding="utf-8")
    bundle = load_agent(tmp_path / "games.yaml")
    rules = CatalogRules(bundle.agent, bundle.items)

    async def assess(old, new):
        request = AssessRequest(revisions=[revision("players", old, new)])
        return (await rules.assess(request)).assessments[0]

    assert merged_values(await assess(["3"], ["2 more"])) == ["5"]
    refusal = await assess(["3"], ["lots"])
    assert (refusal.refused, refusal.reply) == (True, "How many of you are there?")
    selection = await rules.select(DialogueState(constraints=[want("players", "5")]), only_new=False)
    assert (selection.allowed.tolist(), selection.unknown(2)) == ([False, True, True], ["players"])
    selection = await rules.select(DialogueState(constraints=[refuse("players", "5")]), only_new=False)
    assert selection.allowed.tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("reference", "source", "message"),
    [
        ("own.py:Missing", FAULTY, "own.py has no class Missing that derives from Filter"),
        ("own.py:Chatty", FAULTY, "no class Chatty that derives from Filter"),
        ("own.py:Unfinished", FAULTY, "own.py:Unfinished failed.*abstract"),
        ("own.py:Any", "\nimport not_installed", "own.py:Any failed at line 2: ModuleNotFoundError"),
        ("other.py:Any", FAULTY, "other.py:Any is not among the agent's files"),
    ],
    ids=lambda value: value[:20],
)
def test_an_extension_that_cannot_be_built_is_named(reference, source, message):
    with pytest.raises(InvalidInputError, match=message):
        faulty(rule(reference, "k"), source=source)


@pytest.mark.parametrize(
    ("name", "message"), [("Divides", "failed at line 6: ZeroDivisionError"), ("Short", "one value for each item")]
)
async def test_a_failing_filter_is_named_and_spares_other_requests(name, message):
    shop = faulty(rule(f"own.py:{name}", "k"))
    with pytest.raises(InvalidInputError, match=f"own.py:{name}.*{message}"):
        await shop.select(want("k", "v"))
    assert await shop.allowed() == {"a", "b"}


@pytest.mark.parametrize(
    ("constraint", "message"), [({"merger": "own.py:Chatty"}, "a list of texts"), ({"status": "own.py:Exits"}, "bye")]
)
async def test_a_failing_merger_or_status_is_named(constraint, message):
    with pytest.raises(InvalidInputError, match=message):
        await faulty(**constraint).revise("k", "", "v")

import re
import threading

import pytest

from tests.support.interpreter import blocks
from tests.support.model_server import Reply

VINEGAR = "Acetic acid, or ethanoic acid, is a colourless liquid.\nIt has a sharp smell."


def verdict(verdict, evidence="", correction="", rewritten=""):
    return {"evidence": evidence, "verdict": verdict, "correction": correction, "rewritten": rewritten}


async def test_a_page_is_read_by_the_model_and_hidden_from_the_person(bench, wiki):
    wiki.pages["Mellitic acid"] = "It has six carboxyl groups."
    await bench.start(tags=wiki.tag)
    tag = '<llmi:wikipedia page="Mellitic_acid"></llmi:wikipedia>'
    result = await bench.say("Mellitic acid?", f"Well. {tag} It has two.", "It has six.")
    assert result.text == "Well. It has six."
    assert "It has six carboxyl groups." in bench.told
    await bench.say("Again?", tag, "Six.")
    assert [request["titles"] for request in wiki.requests] == ["Mellitic acid"]
    assert re.fullmatch(r"Kibitz/\S+ \(me@a.test\)", wiki.requests[0]["agent"])


async def test_a_title_stays_one_title_and_a_missing_page_is_searched_for(bench, wiki):
    wiki.pages["Tea"] = "A drink."
    await bench.start(tags=wiki.tag)
    await bench.say("Tea?", '<llmi:wikipedia page="tea|x&action=edit"/>', "A drink.")
    assert (wiki.requests[0]["titles"], wiki.requests[0]["action"]) == ("tea x&action=edit", "query")
    assert "A drink." in bench.told


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        ((200, b'{"error": {"code": "maxlag"}}'), "maxlag"),
        ((200, b"<html>"), "not MediaWiki's JSON"),
        ((200, b" " * (2 * 2**20 + 1)), "over 2 MiB"),
        ((429, b""), "asked for a pause"),
    ],
    ids=["error", "html", "huge", "rate"],
)
async def test_a_failing_wiki_costs_only_the_page(bench, wiki, failure, cause):
    wiki.failure = failure
    await bench.start(tags=wiki.tag)
    result = await bench.say("Tea?", *['<llmi:wikipedia page="Tea"/>'] * 2, "I could not look.")
    assert result.text == "I could not look."
    assert cause in bench.told


async def test_context_searches_the_agents_own_knowledge(bench):
    await bench.start(tags=["context"])
    bench.knowledge.passages = {"Returns": "Thirty days, with the receipt."}
    result = await bench.say("Can I?", '<llmi:context query="return policy"/>', "Within a month.")
    assert (result.text, bench.knowledge.queries) == ("Within a month.", ["return policy"])
    assert "Thirty days" in bench.told


async def test_claims_are_checked_at_once_and_corrected_before_they_are_shown(bench, wiki):
    all_asked = threading.Barrier(3)

    def judge(request):
        all_asked.wait(60)
        statement = re.search("Statement: (.*)", request.prompt)[1]
        if "green" in statement:
            return verdict("contradicted", "is a colourless liquid", "It is colourless", "is a colourless liquid")
        return verdict("supported", "or ethanoic acid") if "ethanoic" in statement else verdict("unknown")

    wiki.pages["Acetic acid"] = VINEGAR
    await bench.start(tags=["fact", wiki.tag])
    bench.model.answer = judge
    result = await bench.say(
        "Acetic acid?",
        'Acetic acid, <llmi:fact statement="Acetic acid is called ethanoic acid">or ethanoic acid,</llmi:fact> '
        '<llmi:fact statement="Acetic acid is a green liquid">is a green liquid</llmi:fact> that '
        '<llmi:fact statement="Acetic acid cures colds" page="Acetic acid">cures colds.</llmi:fact> Enjoy.',
    )
    assert result.text == "Acetic acid, or ethanoic acid, is a colourless liquid that cures colds (unverified). Enjoy."
    assert [each.attributes["accurate"] for each in blocks(result, "fact")] == ["true", "false", "unknown"]
    assert result.usage.model_calls == 4


async def test_the_models_own_verdict_is_checked_and_returned_for_machines(bench, wiki):
    wiki.pages["Sulfur"] = "Sulfur is a yellow solid."
    await bench.start(tags=["fact", wiki.tag])
    result = await bench.say(
        "Is sulfur a red powder? Answer for a machine.",
        '<llmi:wikipedia page="Sulfur"></llmi:wikipedia>',
        '<llmi:fact accurate=false statement="It is red" correction="It is yellow">\n No, it is yellow.\n</llmi:fact>',
        verdict("contradicted", "Sulfur is a yellow solid.", "It is yellow"),
    )
    assert result.text == "No, it is yellow."
    assert blocks(result, "fact")[0].attributes == {
        "statement": "It is red",
        "accurate": "false",
        "correction": "It is yellow",
        "source": "Wikipedia: Sulfur",
        "evidence": "Sulfur is a yellow solid.",
    }


@pytest.mark.parametrize("answer", [verdict("supported", "a sentence that no source has"), Reply("Not JSON")])
async def test_a_verdict_without_real_evidence_leaves_the_claim_marked(bench, answer):
    await bench.start(tags=["fact"], language="es")
    bench.knowledge.passages = {"Horario": "Abrimos los lunes."}
    result = await bench.say("¿Hoy?", "<llmi:fact>Abrimos los domingos.</llmi:fact>", answer)
    assert result.text == "Abrimos los domingos (sin verificar)."


async def test_claims_past_the_limit_are_marked_without_a_call(bench):
    await bench.start(tags={"fact": {"claims": 1}})
    bench.knowledge.passages = {"Hours": "We open at nine."}
    claims = "<llmi:fact>At nine.</llmi:fact> <llmi:fact>Daily.</llmi:fact>"
    result = await bench.say("When?", claims, verdict("supported", "We open at nine."))
    assert (result.text, result.usage.model_calls) == ("At nine. Daily (unverified).", 2)

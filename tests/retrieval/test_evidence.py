from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.catalogs import DINERS, found, indexed, texts, wanted


def test_the_supporting_sentence_is_quoted_and_not_its_whole_review(diners):
    first = found(diners, query="fresh sushi")["koi"].evidence[0]
    assert (first.id, first.text, first.aspect) == ("koi-0", "The sushi was wonderfully fresh.", "fresh sushi")


def test_complaints_are_no_evidence(diners):
    item = found(diners, query="good sushi")["wave"]
    assert not item.evidence
    assert item.unsupported == ["good sushi"]


def test_one_sentence_can_fault_one_thing_and_praise_another(diners):
    assert texts(found(diners, query="ramen")["wave"].evidence) == ["The sushi was awful but the ramen was excellent."]


def test_a_denial_is_no_evidence(diners):
    items = found(diners, query="patio")
    assert (texts(items["wave"].evidence), items["wave"].unsupported) == ([], ["patio"])
    assert texts(items["wave"].objections) == ["There is no patio."]


def test_a_wanted_absence_is_supported_by_that_absence(diners):
    for query in ("gluten free", "without gluten"):
        items = found(diners, query=query)
        assert texts(items["forno"].evidence) == ["They also bake a gluten-free base."]
        assert not items["barley"].evidence


def test_reviewers_who_disagree_are_quoted(diners):
    items = found(diners, query="sushi")
    assert texts(items["koi"].objections) == ["Sadly my sushi was stale."]
    assert not items["crane"].objections


def test_each_aspect_has_its_own_quote(diners):
    evidence = found(diners, wanted("dish", "sushi"), wishes=["patio"])["crane"].evidence
    assert [(quote.aspect, quote.aspect in quote.text) for quote in evidence[:2]] == [("sushi", True), ("patio", True)]


def test_an_aspect_that_nothing_speaks_of_gets_no_quote(diners):
    items = found(diners, wanted("cuisine", "italian"), wishes=["live jazz"])
    assert [(texts(item.evidence), item.unsupported) for item in items.values()] == [([], ["live jazz"])]


def test_metadata_supports_an_aspect_with_no_quote(diners):
    assert not found(diners, wanted("dish", "sushi"))["maki"].unsupported


def test_a_key_kept_out_of_explanations_ranks_in_silence(diners):
    items = found(diners, wanted("mood", "quiet"))
    assert next(iter(items)) == "forno"
    assert not any(item.unsupported for item in items.values())


def test_the_description_is_cited_when_there_are_no_reviews(outfitter):
    items = found(outfitter, query="waterproof")
    assert [(q.id, q.text) for q in items["shell"].evidence] == [("description", "Fully waterproof in heavy rain.")]
    assert not items["fleece"].evidence


def test_a_rating_settles_a_sentence_that_could_go_either_way(vectors_folder):
    review = "The zip is something else."
    catalog = indexed(vectors_folder, [("low", "Bag", {}, (review, 1)), ("high", "Bag", {}, (review, 5))])
    assert list(found(catalog, query="zip")) == ["high", "low"]


def test_a_lukewarm_review_is_quoted_only_where_it_praises(vectors_folder):
    reviews = [("I asked for strong tea and got what I would give a baby.", 3), ("The scones are excellent.", 3)]
    catalog = indexed(vectors_folder, [("cup", "Corner Cup", {}, *reviews)])
    assert not found(catalog, query="strong tea")["cup"].evidence
    assert texts(found(catalog, query="scones")["cup"].evidence) == ["The scones are excellent."]


def test_sharing_one_word_with_an_aspect_is_no_evidence(diners):
    assert not found(diners, query="vegan pies")["barley"].evidence


def test_a_word_of_complaint_may_be_what_is_wanted(vectors_folder):
    rows = [("pot", "Hearth", {}, "I use this slow cooker every week."), ("pan", "Skillet", {}, "It heats evenly.")]
    first, _ = found(indexed(vectors_folder, rows), query="slow cooker").values()
    assert texts(first.evidence) == ["I use this slow cooker every week."]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["sushi", "no", "patio", "and", "great", ",", "ramen", "pizza", "noisy"]), max_size=6))
def test_every_quote_is_verbatim_from_the_review_that_it_names(diners, query):
    reviews = {(row[0], f"{row[0]}-{number}"): text for row in DINERS for number, text in enumerate(row[3:])}
    for item in found(diners, query=" ".join(query)).values():
        for quote in [*item.evidence, *item.objections]:
            assert quote.text in reviews[item.id, quote.id]
        assert not {quote.aspect for quote in item.evidence} & set(item.unsupported)

"""State updates and the choice of action, with no bus, database or model."""

import uuid

from kibitz.contracts.v1 import common_pb2 as common
from kibitz.contracts.v1.catalog_pb2 import Item, Question, Relaxation, Shortfall
from kibitz.contracts.v1.intent_pb2 import CHANGE_REMOVE, CHANGE_REPLACE, CHANGE_SET, ConstraintChange, Understanding
from kibitz.contracts.v1.response_pb2 import Move
from kibitz.contracts.v1.retrieval_pb2 import Assessment, AssessResult
from kibitz.dialogue.policy import plan
from kibitz.dialogue.updates import after_message, after_reply, handed_to
from kibitz.shared.agents.agent import Agent, CatalogSpec, ConstraintSpec, FilterSpec, Requirement
from kibitz.shared.turns.result import public_state

CATALOG = CatalogSpec(
    constraints=[
        ConstraintSpec(key="place"),
        ConstraintSpec(key="genre"),
        ConstraintSpec(key="subject", cumulative=True),
        ConstraintSpec(key="format", cumulative=True, default=["paperback"]),
    ],
    required=[Requirement(keys=["place"], question="Where?"), Requirement(keys=["genre", "subject"])],
    filters=[FilterSpec(type="word_in", keys=["genre", "subject"], field="tags")],
)
SHOP = Agent(name="shop", catalog=CATALOG)
DEFAULTS = {"format": ["paperback"]}


def change(key, value, kind=CHANGE_SET, operator=common.OPERATOR_IS, strength=common.STRENGTH_HARD):
    constraint = common.Constraint(key=key, value=value, operator=operator, strength=strength)
    return ConstraintChange(change=kind, constraint=constraint)


class Dialogue:
    def __init__(self):
        self.state = handed_to(common.DialogueState(), SHOP)

    def hear(self, *changes, assessed=None, **understood):
        intents = [common.INTENT_PROVIDE_PREFERENCE] if changes else []
        understanding, assessed = (
            Understanding(changes=changes, intents=intents, **understood),
            assessed or AssessResult(),
        )
        message = common.Utterance(id=uuid.uuid4().hex, user="ann")
        self.state = after_message(CATALOG, self.state, message, understanding, assessed)
        self.plan = plan(CATALOG, self.state, understanding, assessed)
        return public_state(self.state)

    def offer(self, *ids):
        self.state = after_reply(self.state, [Move(offer=Move.Offer(items=[Item(id=each) for each in ids]))])
        return self


def settled():
    dialogue = Dialogue()
    dialogue.hear(change("place", "leeds"), change("genre", "crime"))
    return dialogue.offer("a", "b")


def test_a_cumulative_key_adds_and_any_other_replaces():
    dialogue = Dialogue()
    dialogue.hear(change("place", "leeds"), change("subject", "trains"))
    state = dialogue.hear(change("place", "york"), change("subject", "boats"), change("subject", "Trains"))
    assert state.hard == DEFAULTS | {"place": ["york"], "subject": ["boats", "Trains"]}


def test_a_default_gives_way_even_on_a_cumulative_key():
    assert Dialogue().hear(change("format", "audio")).hard == {"format": ["audio"]}


def test_a_constraint_names_its_speaker_and_message():
    constraint = settled().state.constraints[-1]
    assert constraint.speaker == "ann"
    assert constraint.source_message_id


def test_a_soft_value_does_not_displace_a_hard_one():
    state = settled().hear(change("genre", "history", strength=common.STRENGTH_SOFT))
    assert (state.hard["genre"], state.soft) == (["crime"], {"genre": ["history"]})


def test_negation_takes_a_value_back_and_asking_again_undoes_it():
    dialogue = settled()
    state = dialogue.hear(change("subject", "crime", operator=common.OPERATOR_NOT))
    assert ("genre" in state.hard, state.excluded) == (False, {"subject": ["crime"]})
    assert dialogue.hear(change("genre", "crime")).excluded == {}


def test_a_change_of_mind_drops_what_belonged_to_the_old_topic():
    dialogue = settled()
    dialogue.hear(change("subject", "poison"), wishes=["gripping"])
    state = dialogue.hear(change("genre", "poetry", CHANGE_REPLACE))
    assert (state.hard, state.wishes) == (DEFAULTS | {"place": ["leeds"], "genre": ["poetry"]}, [])


def test_what_is_mandatory_is_asked_for_in_order_and_can_be_waived():
    dialogue = Dialogue()
    dialogue.hear(wants_offer=True)
    assert (dialogue.plan.request.question, dialogue.plan.searches) == ("Where?", False)
    dialogue.hear(change("place", "", CHANGE_REMOVE))
    assert dialogue.plan.request.keys == ["genre", "subject"]
    dialogue.hear(change("subject", "trains"))
    assert (dialogue.plan.request, dialogue.plan.searches) == (None, True)


def test_a_refused_value_is_asked_for_again_and_the_rest_is_kept():
    dialogue = settled()
    refusal = AssessResult(assessments=[Assessment(key="place", refused=True)])
    state = dialogue.hear(change("place", "atlantis"), change("subject", "boats"), assessed=refusal)
    assert (state.hard["place"], state.hard["subject"]) == (["leeds"], ["boats"])
    assert (dialogue.plan.request.refused_values, dialogue.plan.searches) == (["atlantis"], False)


def test_a_merger_decides_a_keys_values():
    merged = AssessResult(assessments=[Assessment(key="place", merged_values=["briggate, leeds"])])
    assert settled().hear(change("place", "briggate"), assessed=merged).hard["place"] == ["briggate, leeds"]


def test_a_rejection_alone_brings_no_offer_and_leaves_the_other_item_current():
    dialogue = settled()
    state = dialogue.hear(rejected=["a"])
    assert (state.rejected, state.current) == (["a"], ["b"])
    assert (dialogue.plan.acknowledges, dialogue.plan.searches) == (True, False)
    dialogue.hear(rejected=["b"], wants_offer=True)
    assert dialogue.plan.searches


def test_a_question_after_a_yes_is_about_the_accepted_item():
    dialogue = settled()
    dialogue.hear(rejected=["b"])
    state = dialogue.hear(accepted=["b"])
    assert (state.accepted, state.rejected) == (["b"], [])
    dialogue.hear(questions=[Question(text="How much is it?")])
    assert [question.item_ids for question in dialogue.plan.questions] == [["b"]]


def test_a_question_with_a_firm_preference_gets_an_answer_and_an_offer():
    dialogue = settled()
    dialogue.hear(change("subject", "boats", strength=common.STRENGTH_SOFT), questions=[Question(text="Any boats?")])
    assert (len(dialogue.plan.questions), dialogue.plan.searches) == (1, False)
    dialogue.hear(change("format", "audio"), questions=[Question(text="Is it long?")])
    assert (len(dialogue.plan.questions), dialogue.plan.searches) == (1, True)


def test_a_question_before_any_offer_is_about_nothing():
    dialogue = Dialogue()
    dialogue.hear(questions=[Question(text="Is it long?")])
    assert dialogue.plan.questions == []


def test_constraints_survive_a_visit_to_an_agent_with_no_catalog():
    before = settled().state
    assert handed_to(handed_to(before, Agent(name="helpdesk"), "helpdesk"), SHOP) == before


def test_another_catalog_gets_the_constraints_that_it_knows_and_no_items():
    other = Agent(name="cafes", catalog=CatalogSpec(constraints=[ConstraintSpec(key="place")]))
    state = public_state(handed_to(settled().state, other, "cafes"))
    assert (state.hard, state.current, state.recommended) == ({"place": ["leeds"]}, [], [])


def test_keys_that_must_be_relaxed_together_are_each_awaited():
    dialogue = Dialogue()
    dialogue.hear(change("place", "here"), change("genre", "crime"))
    shortfall = Shortfall(relaxations=[Relaxation(key="place and genre")])
    assert after_reply(dialogue.state, [Move(shortfall=shortfall)]).awaited_keys == ["place", "genre"]


def test_a_bound_taken_from_the_shown_items_lapses_with_their_topic():
    dialogue = settled()
    cheaper = AssessResult(bounds=[common.Constraint(key="price", value="cheaper than $9")])
    assert "price" in dialogue.hear(assessed=cheaper).hard
    assert "price" in dialogue.hear(change("subject", "poison")).hard
    assert "price" not in dialogue.hear(change("genre", "poetry", CHANGE_REPLACE)).hard

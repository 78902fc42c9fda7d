import json

import pytest

from kibitz.shared.agents.agent import ConstraintExample, FieldExample, IntentExample, ReferenceExample
from kibitz.shared.authoring.load import find_agents, load_agent
from kibitz.shared.platform.errors import InvalidInputError

ITEM = {
    "item_id": "001",
    "name": "Fig & Kettle",
    "address": "4 Quay Road",
    "cost": "low",
    "is_open": False,
    "categories": ["Tea", " Cakes"],
    "optional": {"Garden": "True", "Dogs": "None", "Parking": "{street: True}", "PriceRange": "$5-$9"},
}
FILES = {
    "domain_specific_config.yaml": (
        'DOMAIN: cafes\nEXPLANATION_METADATA_BLACKLIST: ["address"]\nLOCATION_BIAS: Porthaven\n'
        "PATH_TO_REVIEWS: data/said.csv\nPATH_TO_DATABASE: data/absent.faiss\n"
    ),
    "constraints_config.csv": (
        "key,description,is_cumulative,in_explanation,default_value\n"
        'location,Where.,FALSE,FALSE,"Quay Road, Porthaven"\ndrink,What.,TRUE,TRUE,None\nprice range,,FALSE,TRUE,None\n'
    ),
    "filter_config.csv": (
        "type_of_filter,key_in_state,metadata_field\nexact word matching,drink,categories\nitem,recommended_items,name"
    ),
    "hard_coded_responses.csv": (
        "Action\tResponse\tConstraints\nNoAnswer\tNo idea.\nRequestInformation\tWhere, or what?\tlocation, drink\n"
        "RequestInformation\tMore?\nInitMessage\tHello."
    ),
    "accept_classification_fewshots.csv": "User Input,Response\nBook it,True\nNot that,False\n",
    "constraints_updater_fewshots.csv": (
        "user_input\told_hard_constraints\told_soft_constraints\tnew_hard_constraints\tnew_soft_constraints\n"
        'chai too\t"drink=["mocha"]"\t\t"drink=["mocha", "chai"], location=["quay road, porthaven"]"\n'
    ),
    "current_items_extractor_fewshots.csv": 'user_input,response\nis it dear?,None.\nfig or elm?,"Fig, Elm."\n',
    "rejected_items_extractor_fewshots.csv": (
        'all_mentioned_items,recently_mentioned_items,user_input,rejected_items\n"Fig,Elm",Elm,not that,Elm\n'
    ),
    "answer_extract_category_fewshots.csv": "input,output\nwhere is it?,address\nis it cosy?,none\n",
    "answer_separate_questions_fewshots.csv": "question,individual_questions\ntea or cake?,Tea?\\nCake?\n",
    "answer_ir_fewshots.csv": "question,information,answer\nA piano?,Nice scones.,I do not know.\n",
    "data/item_metadata.json": json.dumps(ITEM, indent=1),
    "data/said.csv": "Review,item_id\nThey don’t rush you.,001\n",
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "cafes" / "data").mkdir(parents=True)
    for name, text in FILES.items():
        (tmp_path / "cafes" / name).write_text(text, encoding="cp1252")
    return tmp_path / "cafes"


def test_the_data_becomes_real_values(folder):
    bundle = load_agent(folder)
    (item,) = bundle.items
    assert (item.id, item.in_stock, bundle.reviews[0].text) == ("001", False, "They don’t rush you.")
    assert item.fields == {
        "address": "4 Quay Road",
        "cost": "low",
        "is_open": False,
        "categories": ["Tea", "Cakes"],
        "Garden": True,
        "Parking": {"street": True},
        "PriceRange": "$5-$9",
    }
    assert len(bundle.files) == len(FILES)


def test_a_folder_and_a_manifest_give_the_same_agent(folder):
    manifest = folder.parent / "cafes.yaml"
    manifest.write_text("""
        title: Cafes
        intro: Hello.
        catalog:
          domain: cafes
          items: cafes/data/item_metadata.json
          reviews: cafes/data/said.csv
          public: cost
          region: Porthaven
          unexplained: address
          constraints:
            location: {description: Where., in_explanation: false, default: "Quay Road, Porthaven"}
            drink: {description: What., cumulative: true}
            price range: ""
          required: [{keys: [location, drink], question: "Where, or what?"}]
          filters:
            - {type: exact_word, keys: drink, field: categories}
            - {type: item, keys: recommended_items, field: name}
          replies: {no_answer: No idea., more_preferences: "More?"}
    """)
    ours, theirs = load_agent(manifest), load_agent(folder)
    apart = {"catalog": {"examples", "layout"}}
    assert ours.agent.model_dump(exclude=apart) == theirs.agent.model_dump(exclude=apart)
    assert (ours.items, ours.reviews) == (theirs.items, theirs.reviews)
    assert [rule.type for rule in theirs.agent.catalog.filters] == ["exact_word", "item", "location", "value_range"]


def test_every_kind_of_few_shot_is_read(folder):
    examples = load_agent(folder).agent.catalog.examples
    assert examples.intents[1] == IntentExample(text="Not that", intent="accept", holds=False)
    hard = {"drink": ["mocha", "chai"], "location": ["quay road, porthaven"]}
    assert examples.constraints == (ConstraintExample(text="chai too", old_hard={"drink": ["mocha"]}, hard=hard),)
    assert examples.references == (
        ReferenceExample(text="is it dear?", kind="current"),
        ReferenceExample(text="fig or elm?", kind="current", items=("Fig", "Elm")),
        ReferenceExample(text="not that", kind="rejected", mentioned=("Fig", "Elm"), recent=("Elm",), items=("Elm",)),
    )
    assert examples.fields[1] == FieldExample(question="is it cosy?")
    assert (examples.splits[0].parts, examples.answers[0].answer) == (("Tea?", "Cake?"), "I do not know.")


def test_a_domain_is_found_from_its_parent_and_from_its_configuration(folder):
    assert find_agents(folder.parent) == find_agents(folder / "domain_specific_config.yaml") == [folder]


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("constraints_config.csv", "What.,TRUE", "What.,often", "constraints_config.csv, row 3: is_cumulative is"),
        ("constraints_config.csv", "key,", "label,", "no column “key”"),
        ("filter_config.csv", "exact word matching", "fuzzy", "filter_config.csv, row 2: there is no filter type"),
        ("hard_coded_responses.csv", "NoAnswer", "NoAnswr", "row 2: .*Did you mean “NoAnswer”"),
        ("constraints_updater_fewshots.csv", '"drink=["mocha"]"', "mocha", "row 2: old_hard_constraints must look"),
        ("domain_specific_config.yaml", "said.csv", "unsaid.csv", "line 4: there is no file “data/unsaid.csv”"),
    ],
)
def test_a_broken_file_gets_its_row_and_cause(folder, name, old, new, message):
    (folder / name).write_text(FILES[name].replace(old, new))
    with pytest.raises(InvalidInputError, match=message):
        load_agent(folder)

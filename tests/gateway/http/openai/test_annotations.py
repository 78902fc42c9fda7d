from openai.types.chat.chat_completion_message import Annotation

from kibitz.contracts.stored.v1.turn_pb2 import Outcome
from kibitz.gateway.http.openai.annotations import completion_annotations, response_annotations

OUTCOME = Outcome(
    text="Yes [1][2][3].\n\nSources: [1] Ports; [2] FAQ; [3] Old",
    citations=[
        {"number": 1, "title": "Ports", "source": "setup.md", "link": "https://docs.example/setup#ports"},
        {"number": 2, "title": "FAQ", "source": "faq.md"},
        {"number": 3, "title": "Old", "source": "https://docs.example/old"},
    ],
)
LINKS = ["https://docs.example/setup#ports", "https://docs.example/old"]


def test_a_source_is_annotated_with_its_link_or_else_its_page_or_file():
    named = [each.get("url") or each["filename"] for each in response_annotations(OUTCOME)]
    assert named == [LINKS[0], "faq.md", LINKS[1]]


def test_a_completion_has_the_links_in_the_sdks_shape():
    cited = [Annotation(**each).url_citation for each in completion_annotations(OUTCOME)["annotations"]]
    assert [each.url for each in cited] == LINKS
    assert [OUTCOME.text[each.start_index : each.end_index] for each in cited] == ["[1]", "[3]"]
    assert completion_annotations(Outcome(text="Hi")) == {}

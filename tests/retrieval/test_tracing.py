from kibitz.contracts.v1.retrieval_pb2 import AskRequest, AskResult
from kibitz.retrieval.tracing import answer_attributes


def test_an_answers_span_names_the_field_and_not_the_time_that_was_asked_about():
    fact = {"field": "hours", "label": "open on Sunday at 9 pm", "value": "no"}
    found = AskResult(answers=[{"items": [{"id": "1", "name": "Cafe", "facts": [fact]}]}])
    shown = str(list(answer_attributes(AskRequest(), found)))
    assert ("hours" in shown, "Sunday" in shown) == (True, False)

import pytest

from kibitz.contracts.v1.corrections_pb2 import Correction
from kibitz.intent.corrections.answers import AnswerIndex
from kibitz.intent.corrections.paraphrases import paraphrases_for
from kibitz.shared.agents.agent import Agent
from kibitz.shared.models.encoders.loader import encoder_for
from kibitz.shared.platform.settings import Settings


@pytest.mark.parametrize(
    ("language", "question", "same", "different"),
    [
        ("en", "How do I turn on dark mode?", "how to enable dark mode", "How do I turn off dark mode?"),
        ("en", "Are you open on Sunday?", "do you open sundays", "Are you open on Saturday?"),
        ("en", "What does error 403 mean?", "what is error 403", "What does error 404 mean?"),
        ("en", "Does it run on Windows?", "does it work on windows?", "it doesn't run on Windows"),
        ("en", "How do I lock a thread?", "can i lock threads", "How do I unlock a thread?"),
        ("en", "Can I convert PDF to Word?", "how to convert a pdf to word", "Can I convert Word to PDF?"),
        ("en", "Can I use my gift card?", "do you accept gift cards", "How do I cancel my gift card?"),
        ("es", "¿Cuánto cuesta el envío?", "precio del envío", "¿Cuánto tarda el envío?"),
    ],
)
def test_a_paraphrase_is_answered_and_a_near_question_is_not(language, question, same, different):
    paraphrases = paraphrases_for(encoder_for(Agent(name="desk", language=language), Settings()), language)
    answer = Correction(wordings=[question], text="Yes.")
    index = AnswerIndex([answer], paraphrases, {})
    assert [index.match(each, None).answer for each in (same, different)] == [answer, None]

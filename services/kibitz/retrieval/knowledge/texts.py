"""What is searched of a passage."""

from kibitz.shared.agents.knowledge import Passage


def searched_text(passage: Passage) -> str:
    return f"{passage.title}\n{passage.text}"

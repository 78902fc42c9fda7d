from kibitz.retrieval.knowledge.logs import errors_in
from kibitz.retrieval.knowledge.passages import PASSAGE_CHARACTERS, passages_of
from kibitz.shared.agents.knowledge import Section
from tests.support.sections import sections_of


def test_a_passage_has_its_title_and_no_markup():
    section = Section(
        "Guide > Ports", "a.md", "Open **port** `80`, [see](https://example.com/a).\n\n```sh\nufw on\n```"
    )
    assert passages_of(section) == ["Guide > Ports", "Guide > Ports\nOpen port 80, see. ufw on"]


def test_a_long_section_is_cut_with_no_word_lost():
    words = [f"word{number}{'.' * (number % 400 == 0)}" for number in range(1000)]
    _, *passages = passages_of(Section("T", "a.md", " ".join(words)))
    assert " ".join(each.removeprefix("T\n") for each in passages).split() == words
    assert max(map(len, passages)) <= PASSAGE_CHARACTERS + len("T\n")


def test_a_section_of_only_markup_still_has_a_passage():
    assert passages_of(Section("T", "a.md", "---")) == ["T", "T\n"]


def test_an_error_that_repeats_is_given_once_and_a_text_about_errors_is_no_log():
    lines = [f'10:00:{at:02} level={"error" if at % 9 == 8 else "info"} msg="job {at}"' for at in range(60)]
    (errors,) = errors_in(sections_of("a.log", "\n".join(lines)))
    assert (errors.title, errors.text) == ("a > errors", f"```\n{lines[53]}\n```")
    assert errors_in(sections_of("a.md", "If you see ERROR 4, restart.\n\n```\nERROR 4\n```")) == []

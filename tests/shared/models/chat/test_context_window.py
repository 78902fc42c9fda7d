from kibitz.shared.models.chat.context_window import CUT_MARK, count_tokens, cut, fit, prompt_tokens
from kibitz.shared.models.chat.messages import Message

SYSTEM = Message("system", "Be brief.")
NEWEST = Message("user", "And now?")


def test_old_turns_go_first_and_the_history_opens_with_the_user():
    history = [Message(role, f"{role} {turn} " * 20) for turn in range(20) for role in ("user", "assistant")]
    for tokens in range(250, 900, 13):
        system, *kept, newest = fit([SYSTEM, *history, NEWEST], tokens)
        assert (system, newest) == (SYSTEM, NEWEST)
        assert kept == history[-len(kept) :]
        assert kept[0].role == "user"


def test_a_tool_call_and_its_result_stay_or_go_together():
    rounds = [Message(role, f"{step} " + "text " * 60) for step in range(3) for role in ("assistant", "tool")]
    for tokens in range(100, 650):
        kept = fit([SYSTEM, NEWEST, *rounds], tokens)
        assert kept[:2] == [SYSTEM, NEWEST]
        assert prompt_tokens(kept) <= tokens
        calls, results = ([each.content[0] for each in kept if each.role == role] for role in ("assistant", "tool"))
        assert calls == results
        assert calls[-1] == "2"


def test_an_oversize_result_is_cut_and_marked_in_this_turn_and_the_next():
    turn = [SYSTEM, Message("user", "Look it up"), Message("assistant", "Looking"), Message("tool", "x" * 50_000)]
    for messages in (turn, [*turn, Message("assistant", "Found"), NEWEST]):
        kept = fit(messages, 4000)
        assert prompt_tokens(kept) <= 4000
        assert kept[:3] == turn[:3]
        assert CUT_MARK in kept[3].content


def test_a_cut_keeps_both_ends_in_any_script():
    text = cut("start " + "寿司" * 2000 + " end?", 100)
    assert (text[:5], text[-4:]) == ("start", "end?")
    assert count_tokens(text) <= 100


def test_figures_count_for_more_than_prose_and_a_cut_allows_for_them():
    figures = "1037-001 13.70\n" * 200
    assert count_tokens(figures) >= len(figures) * 0.95
    for tokens in range(20, 3000, 97):
        assert tokens * 0.7 < count_tokens(cut(figures + "plain words " * 2000 + figures, tokens)) <= tokens

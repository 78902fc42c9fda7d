import pytest

from kibitz.state.privacy.redaction import Redactor, name_parts, stems_in


@pytest.mark.parametrize(
    ("forgotten", "reply", "left"),
    [
        ("I have allergies", "Mind your allergy. Enjoy!", "Mind your […]. Enjoy!"),
        ("My locker code is 4711", "Hello. Your code is 4711. Bye.", "Hello. […] Bye."),
        ("Café Zoë", "Try the cafe™ here.", "Try the […]™ here."),
        ("我对花生过敏", "你好。这道菜没有花生。请慢用。", "你好。这道菜没有[…]。请慢用。"),
        ("我对花生过敏", "你好。因为你对花生过敏所以别吃。请慢用。", "你好。[…]请慢用。"),
        ("暗証番号はzq9xです", "はい。zq9xを覚えました。", "はい。[…]を覚えました。"),
    ],
)
def test_a_word_goes_alone_and_two_take_their_sentence(forgotten, reply, left):
    assert Redactor(stems_in(forgotten)).redacted(reply) == left


def test_a_name_is_found_in_text_without_spaces():
    assert Redactor(set(), names=name_parts("小明")).redacted("你好。小明想吃面。请慢用。") == "你好。[…]请慢用。"

import pytest

from kibitz.shared.language.addresses import address_in


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("write to Jo.O'Neil+shop@mail.example.org.", "Jo.O'Neil+shop@mail.example.org"),
        ("it's 'jo@example.org', order 123456789", "jo@example.org"),
        ("about order 123456789, call me on 07700 900123", "07700 900123"),
        ("My number is (555) 010-0199.", "(555) 010-0199"),
        ("or try +34 600 12 34 56 after six", "+34 600 12 34 56"),
        (" 555-010-0199 ", "555-010-0199"),
        ("Llámame al 600123456", "600123456"),
        ("call me about order 123456789", ""),
        ("my order number is 123456789", ""),
        ("2027-01-02", ""),
        ("4111 1111 1111 1111", ""),
        ("ask @jo, or see a@b", ""),
        ("1 " * 16_000, ""),
    ],
    ids=lambda text: text[:30],
)
def test_an_address_is_told_from_other_numbers(text, address):
    assert address_in(text) == address

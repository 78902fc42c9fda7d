import pytest

from kibitz.shared.formats.files import decode
from kibitz.shared.platform.errors import InvalidInputError


@pytest.mark.parametrize("text", ["", "é", "Jamón, 5 €"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_names_the_encoding(text, encoding):
    assert decode("a.txt", f"\ufeff{text}".encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_marked_file_that_stops_inside_a_character_is_refused(encoding):
    with pytest.raises(InvalidInputError, match="cut short"):
        decode("a.txt", "Jamón y café".encode(encoding)[:-1])


def test_an_encoding_that_the_text_only_claims_is_refused():
    with pytest.raises(InvalidInputError, match="not text in UTF-8"):
        decode("a.html", '<?xml version="1.0" encoding="utf-16"?> 茶、お茶'.encode("shift_jis"))

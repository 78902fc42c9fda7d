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


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("退货政策：商品可在三十天内退货。", "gb18030"),
        ("名称,价格\n茶,3\n", "gb18030"),
        ("INFO ready\n" * 30_000 + "ERROR 数据库连接失败\n", "gb18030"),
        ("退貨政策：商品可在三十天內退貨。", "big5"),
        ("name\n茶、お茶\n", "shift_jis"),
        ("name\nテスト\n", "shift_jis"),
        ("返品は三十日以内", "euc_jp"),
        ("반품은 30일 이내에 가능합니다", "euc_kr"),
        ("id,name\n1,Зелёный чай\n2,Кофе в зёрнах\n", "cp1251"),
        *((text, "cp1252") for text in ("é", "à la carte", "año;niño\n1;2", "¿Él?", "It’s “ok” – £5", "10×20 cm²")),
        *((text, "cp1252") for text in ("PROMOÇÃO", "Größe", "«\xa0été\xa0»", "1,tea\n" * 5000 + "2,piña\n")),
    ],
    ids=lambda value: value[-12:],
)
def test_a_file_with_no_mark_is_read_in_its_own_encoding(text, encoding):
    assert decode("a.txt", text.encode(encoding)) == text

import pytest

from langgraph_app.catalog.files import read_text
from langgraph_app.core.errors import BadInput


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "topic: Café culture"),
        ("cp1252", "price: €5"),
        ("cp1252", "Item,Cost\nDiesel van,£31000\nElectric van,£38500\nCharger,£900\n"),
        ("cp1250", "topic: Koszty floty elektrycznej w Łodzi spadły"),
        ("cp1250", "topic: Elektrické dodávky šetří peníze"),
        ("mac_roman", "topic: The baker’s dozen – a history"),
        ("mac_roman", "topic: Größe und Übermaß\naudience: Bürger"),
        ("cp1253", "topic: Το κόστος των ηλεκτρικών οχημάτων"),
        ("cp1256", "topic: تكلفة السيارات الكهربائية"),
        ("cp949", "topic: 전기차 비용은 낮다"),
        ("utf-16-le", "topic: Café culture in the city"),
    ],
)
def test_a_file_is_read_in_the_encoding_that_it_was_saved_in(encoding, text, tmp_path):
    (path := tmp_path / "brief.txt").write_bytes(text.encode(encoding))
    assert read_text(path) == text


def test_a_pound_sign_is_never_read_as_another_scripts_letter(tmp_path):
    (path := tmp_path / "prices.csv").write_bytes("name;price\nTea;£3\n".encode("cp1252"))
    with pytest.raises(BadInput, match="Save it as UTF-8"):
        read_text(path)

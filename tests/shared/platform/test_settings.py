import pytest

from kibitz.gateway.commands.command import is_creator
from kibitz.gateway.discord.settings import DiscordSettings
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.settings import Settings


@pytest.mark.parametrize("name", ["api_keys", "staff_keys", "admin_keys", "creators"])
@pytest.mark.parametrize(
    ("written", "entries"),
    [("red green blue", ("red green blue",)), (" a b ,c,, d\r\ne,", ("a b", "c", "d", "e")), (" , ", ())],
)
def test_a_space_does_not_split_an_entry_of_a_list(monkeypatch, name, written, entries):
    monkeypatch.setenv(f"KIBITZ_{name.upper()}", written)
    assert getattr(Settings(), name) == entries


def test_half_of_a_creators_name_is_no_creator():
    settings = Settings(creators="Ann Lee, 1234")
    found = [is_creator(settings, user) for user in ("Ann Lee", "discord:1234", "Ann", "Lee")]
    assert found == [True, True, False, False]


def test_a_name_in_place_of_a_discord_id_is_refused_whole(monkeypatch):
    monkeypatch.setenv("KIBITZ_DISCORD_BLOCKED", "12 34, Ann Lee")
    with pytest.raises(InvalidInputError, match="'Ann Lee' is not an id"):
        DiscordSettings.read()


@pytest.mark.parametrize("variable", ["OPENAI_BASE_URL", "KIBITZ_DATABASE_URL", "KIBITZ_MODEL_TIMEOUT"])
def test_a_mistake_is_named_by_its_variable_and_not_quoted(monkeypatch, variable):
    monkeypatch.setenv(variable, "hunter2")
    with pytest.raises(InvalidInputError, match=f"^{variable}: ") as raised:
        Settings.read()
    assert "hunter2" not in str(raised.value)

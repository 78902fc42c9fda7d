import subprocess
import sys

import pytest

from kibitz.gateway.discord.settings import DiscordSettings
from kibitz.shared.platform.errors import InvalidInputError


def test_settings_are_read_as_people_paste_them(monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", ' "Bot abc.def" ')
    monkeypatch.setenv("KIBITZ_DISCORD_LISTEN", "[11, <#12>; discord:13 14]")
    monkeypatch.setenv("KIBITZ_DISCORD_AGENTS", "shop, <#12> = games, DM=front desk")
    monkeypatch.setenv("KIBITZ_DISCORD_HELP_CHANNELS", "#help, Support Forum; <#21> 22, 'v10 beta'")
    settings = DiscordSettings.read()
    assert settings.help_channels == {"#help", "Support Forum", 21, 22, "v10 beta"}
    assert (settings.token.get_secret_value(), settings.listen) == ("abc.def", {11, 12, 13, 14})
    assert settings.agents == {"default": "shop", 12: "games", "dm": "front desk"}


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("KIBITZ_DISCORD_LISTEN", "#general", "'#general' is not an id"),
        ("KIBITZ_DISCORD_AGENTS", "12=", "names no agent"),
        ("KIBITZ_DISCORD_SHARD_IDS", "1", "under KIBITZ_DISCORD_SHARDS"),
        ("KIBITZ_DISCORD_GATEWAY_URL", "https://proxy", "wss"),
        ("DISCORD_TOKEN", "secret words", "Copy it again"),
    ],
)
def test_a_mistake_is_named_by_its_variable(monkeypatch, name, value, cause):
    monkeypatch.setenv(name, value)
    with pytest.raises(InvalidInputError, match=f"^{name}: .*{cause}") as raised:
        DiscordSettings.read()
    assert "secret" not in str(raised.value)


@pytest.mark.slow
def test_a_server_without_a_token_does_not_load_discord_py():
    check = "import sys, kibitz.cli.server; sys.exit('discord' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0

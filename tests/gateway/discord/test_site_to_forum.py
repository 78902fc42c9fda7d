"""From one `kibitz init` on a documentation site to a cited answer in a forum, with no model."""

import asyncio

import pytest
from typer.testing import CliRunner

from kibitz.cli.main import app
from kibitz.shared.platform.settings import Settings
from tests.support.simulated_discord import World
from tests.support.sites import Site, write_files

pytestmark = pytest.mark.slow

LOCATIONS = "\n".join(
    f"    location /albums/{number}/ {{\n        proxy_pass http://127.0.0.1:7420;  # <id> & *more*\n    }}\n"
    for number in range(30)
)
NGINX = f"server {{\n    listen 443 ssl;\n    server_name photos.example;\n\n{LOCATIONS}}}"
UNIT = "[Unit]\nDescription=Lantern\n\n[Service]\nExecStart=/usr/bin/lantern serve \\\n\t--quiet"
MANUAL = {
    "index.md": "# Lantern\n\nLantern shows the photos on your own disk to your family.",
    "proxy.md": f"# Reverse proxy\n\n## Nginx with HTTPS\n\nAn example config for nginx:\n\n```nginx\n{NGINX}\n```\n",
    "service.md": f"# Running as a service\n\n## Starting at boot with systemd\n\nSave:\n\n```ini\n{UNIT}\n```\n",
    "backups.md": "# Backups\n\n## Making a backup\n\nRun `lantern backup` to copy the library into one archive.",
}


async def test_a_site_answers_a_forum_post_with_its_config_file_intact(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files("manual", MANUAL)
    with Site.of_markdown("manual") as site:
        made = await asyncio.to_thread(CliRunner().invoke, app, ["init", f"{site.url}/docs/"])
        assert made.exit_code == 0, made.output
        settings = Settings(data_dir=tmp_path / "data", openai_base_url=None, openai_api_key=None)
        async with World.open(settings, [tmp_path / "help.yaml"], None) as world:
            server = world.server()
            forum, ann = server.guild.create_forum_channel("support"), server.member("Ann")
            await world.start(help_channels={"support"})

            answer, file = world.said_in(await server.post(forum, ann, "example nginx config for https?"))
            assert f"]({site.url}/docs/proxy#nginx-with-https)" in answer.content
            assert answer.flags.suppress_embeds
            assert (await file.attachments[0].read()).decode() == f"{NGINX}\n"

            [answer] = world.said_in(await server.post(forum, ann, "Start at boot", "How do I do that with systemd?"))
            assert f"```ini\n{UNIT}\n```" in answer.content

            for title in ("how do i host a minecraft server", "hi"):
                assert world.said_in(await server.post(forum, ann, title)) == []

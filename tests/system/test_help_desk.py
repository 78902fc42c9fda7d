"""A help desk with no model, through every service."""

from contextlib import asynccontextmanager

import pytest

from kibitz.cli.embedded import embedded
from kibitz.contracts.v1.state_pb2 import PutFileRequest
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.turns.client import TurnClient
from kibitz.shared.agents.turns.file_parts import put_in_parts
from kibitz.shared.agents.turns.submission import private_message
from kibitz.shared.platform.settings import Settings

COMPOSE = "services:\n  reelbox:\n    runtime: nvidia\n    environment:\n      - DEVICES=<all>"
MANUAL = {
    "nvidia.md": f"""# Transcoding on NVIDIA
## On Windows
Install the NVIDIA driver, and choose NVENC under Playback to set up transcoding.
## In Docker
Give the container the card:
```yaml
{COMPOSE}
```
""",
    "install.md": "# Installing\n## In Docker\nPull the image and start it.\n## On a Mac\nOpen the disk image.",
    "languages.md": "# Languages\n## Hindi\nThe code `hi` stands for Hindi. Use `hi` in a subtitle's file name.",
    "hosting.md": "# Hosting\n## The server\nHost the server on a computer that is always on.",
    "staff.md": "# Community\n## Moderators\nTo help out as a mod, apply with the form. Mods are chosen each spring.",
}
CHINESE = {
    "备份.md": "# 备份\n停止服务后，复制数据目录即可完成备份。",
    "代理.md": "# 网络\n使用反向代理时，请把请求转发到8096端口。",
    "字幕.md": "# 字幕\n把字幕文件放在影片旁边，文件名要相同。",
    "パスワード.md": "# アカウント\nパスワードを忘れた場合は管理者がリセットできます。",
}


@pytest.fixture
def desk(tmp_path):
    @asynccontextmanager
    async def opened(pages):
        (tmp_path / "pages").mkdir()
        for name, text in pages.items():
            (tmp_path / "pages" / name).write_text(text)
        (tmp_path / "desk.yaml").write_text("knowledge: [pages]\ncontact: help@example.com")
        async with embedded(Settings(data_dir=tmp_path / "data"), [tmp_path / "desk.yaml"]) as runtime:

            async def say(*texts, attached=None):
                for text in texts:
                    request = private_message("desk", texts[0], "chat", text)
                    if attached:
                        file = PutFileRequest(room=request.room, user=texts[0], name="server.log")
                        request.options.attachments.append(
                            await put_in_parts(runtime.client(StateClient), file, attached.encode())
                        )
                    turn = await TurnClient(runtime).take(request)
                return turn.outcome

            yield say

    return opened


async def test_a_follow_up_keeps_its_subject_and_gets_the_code_whole(desk):
    async with desk(MANUAL) as say:
        reply = await say("how do I set up transcoding on nvidia?", "and in docker?")
    assert reply.citations[0].title == "Transcoding on NVIDIA > In Docker"
    assert COMPOSE in reply.text


async def test_small_talk_is_neither_searched_nor_unknown(desk):
    async with desk(MANUAL) as say:
        for remark in (
            "hi",
            "thanks!",
            "haha nice",
            "honestly the best release yet",
            "gotta run, back tomorrow",
            "evening all, hows everyone doing",
        ):
            reply = await say(remark)
            assert (remark, list(reply.citations), "don't know" in reply.text) == (remark, [], False)


async def test_what_the_manual_lacks_is_not_known_and_a_person_is_offered(desk):
    async with desk(MANUAL) as say:
        for question in ("how do i host a minecraft server", "what is the capital of Peru?", "get me a human"):
            reply = await say(question)
            assert (question, list(reply.citations), "help@example.com" in reply.text) == (question, [], True)


async def test_an_answer_that_did_not_help_is_not_given_again(desk):
    async with desk(MANUAL) as say:
        reply = await say("how do I set up transcoding on nvidia?", "hm, that did not fix it")
    assert (list(reply.citations), reply.text.startswith("Sorry that didn't help.")) == ([], True)


async def test_a_question_that_looks_like_a_call_for_staff_is_answered_if_the_manual_can(desk):
    async with desk(MANUAL) as say:
        assert (await say("id like to help out as a mod")).citations[0].source == "staff.md"


async def test_chinese_and_japanese_are_found_by_their_key_word(desk):
    asked = {
        "请问我应该怎么设置反向代理呢？": "代理.md",
        "怎么备份": "备份.md",
        "パスワードはどうやって変えますか": "パスワード.md",
    }
    async with desk(CHINESE) as say:
        assert {text: (await say(text)).citations[0].source for text in asked} == asked
        assert not (await say("明天天气怎么样？")).citations


@pytest.mark.parametrize("question", ["what is wrong?", "why does the scan stop"])
async def test_the_one_error_of_a_long_log_is_found(desk, question):
    lines = [f"2031-03-04 10:{at // 60:02}:{at % 60:02} INFO Scan read folder {at}" for at in range(3000)]
    lines[1700] = "2031-03-04 10:28:20 ERROR Scan failed: no space left on device\n    at Cache.Write()"
    async with desk(MANUAL) as say:
        reply = await say(question, attached="\n".join(lines))
    assert lines[1700] in reply.text
    assert "INFO" not in reply.text

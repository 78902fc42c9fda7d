"""The images in tools' results that a model is shown."""

from contextlib import suppress

from kibitz.contracts.stored.v1.steps_pb2 import ToolResult
from kibitz.contracts.v1.state_pb2 import FileRef
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.shared.models.chat.context_window import prompt_tokens
from kibitz.shared.models.chat.messages import Image, Message
from kibitz.shared.platform.errors import NotFoundError
from kibitz.tag_interpreter.reply_state import ReplyState

# As base64, an image is then under 5 MB and all of them under 20, above which providers refuse the whole request.
MAX_IMAGE_BYTES = 3_500_000
MAX_BYTES = 12_000_000
MAX_IMAGES = 16


class ToolImages:
    """For one reply. The images are read from `state`, so a resumed turn shows the same ones."""

    def __init__(self, reply: ReplyState) -> None:
        self._reply = reply
        self._sizes: list[int] = []

    async def of(self, result: ToolResult, among: int) -> tuple[tuple[Image, ...], str]:
        """Gives those that fit, and a remark on the others."""
        shown: list[Image] = []
        left_out = []
        for file in (file for file in result.files if file.id in result.image_ids):
            image = Image(file.media_type, b"")
            tokens = prompt_tokens([Message("tool", "", images=(*shown, image))])
            has_room = len(self._sizes) < MAX_IMAGES and file.size <= min(MAX_IMAGE_BYTES, MAX_BYTES - sum(self._sizes))
            if has_room and (tokens <= self._reply.result_tokens // among or not shown):
                with suppress(NotFoundError):
                    stored = await self._reply.runtime.client(StateClient).get_file(FileRef(id=file.id))
                    shown.append(Image(file.media_type, stored.content))
                    self._sizes.append(file.size)
                    continue
            left_out.append(file.name)
        remark = f"\n[You are not shown {', '.join(left_out)}: too large, or too many images.]" if left_out else ""
        return tuple(shown), remark

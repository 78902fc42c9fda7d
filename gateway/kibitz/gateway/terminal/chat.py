import asyncio
import signal
import sys
import uuid
from contextlib import aclosing

from rich.console import Console

from kibitz.contracts.v1.common_pb2 import DialogueState
from kibitz.contracts.v1.state_pb2 import SubmitRequest
from kibitz.contracts.v1.turn_pb2 import Turn
from kibitz.gateway.terminal.lines import piped_lines, typed_lines
from kibitz.gateway.terminal.screen import Screen
from kibitz.shared.errors import KibitzError
from kibitz.shared.runtime import Runtime
from kibitz.shared.turns.following import Piece, Turns
from kibitz.shared.turns.result import TurnResult, public_state, turn_result
from kibitz.shared.turns.submission import private_message

_COMMANDS = {
    "/state": "What the bot has understood so far.",
    "/reset": "Start a new conversation.",
    "/help": "This list.",
    "/quit": "Leave. So does Ctrl-D. Ctrl-C stops a reply.",
}


class Chat:
    def __init__(self, runtime: Runtime, agent: str, user: str, conversation: str | None = None) -> None:
        self._runtime = runtime
        self._turns = Turns(runtime)
        self._screen = Screen(Console(highlight=False))
        self._agent = agent
        self._user = user
        self._item_names: dict[str, str] = {}
        self._begin(conversation)

    def _begin(self, conversation: str | None = None) -> None:
        self._conversation = conversation or uuid.uuid4().hex
        self._state = public_state(DialogueState())

    async def run(self) -> None:
        agents = self._runtime.agents
        agent = await agents.get(await agents.current(self._agent))
        self._screen.greet(agent, has_model=self._runtime.settings.has_model)
        async for line in typed_lines(_COMMANDS) if sys.stdin.isatty() else piped_lines(self._screen):
            if line.strip() in ("/quit", "/exit"):
                return
            if line.strip():
                await self._handle(line.strip())
                self._screen.line()

    async def _handle(self, line: str) -> None:
        match line.lower():
            case "/state":
                self._screen.state(self._state, self._item_names)
            case "/reset":
                self._begin()
                self._screen.line("Started a new conversation.", "dim")
            case "/help":
                self._screen.table(_COMMANDS)
            case command if command.startswith("/") and command[1:].isalpha():
                self._screen.line(f"There is no command {line}. /help lists them.", "yellow")
            case _:
                try:
                    self._show(await self._say(private_message(self._agent, self._user, self._conversation, line)))
                except KibitzError as error:
                    self._screen.line(str(error), "red")

    async def _say(self, message: SubmitRequest) -> TurnResult:
        loop = asyncio.get_running_loop()

        def stop_reply(*_: object) -> None:
            loop.call_soon_threadsafe(self._runtime.spawn, self._turns.cancel(message))

        text, turn = "", Turn()
        usual_handler = signal.signal(signal.SIGINT, stop_reply)
        try:
            with self._screen.reply() as show:
                async with aclosing(self._turns.follow(message)) as updates:
                    async for update in updates:
                        if isinstance(update, Piece):
                            text = update.text if update.restarts else text + update.text
                            show(text)
                        else:
                            turn = update
        finally:
            signal.signal(signal.SIGINT, usual_handler)
        return turn_result(turn)

    def _show(self, result: TurnResult) -> None:
        if result.status == "cancelled":
            self._screen.line("Stopped.", "dim")
            return
        self._state = result.state
        self._item_names |= {item.id: item.name for item in result.items}
        if result.action == "recommend":
            self._screen.cards(result.items)
        for notice in result.notices:
            self._screen.line(notice, "yellow")

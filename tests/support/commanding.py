"""A person who gives chat commands to one agent."""

from kibitz.contracts.v1.state_pb2 import PutFileRequest
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.commands.command import Invocation
from kibitz.gateway.commands.registry import COMMANDS, command_in, run_command, suggest
from kibitz.gateway.turns.client import TurnClient
from kibitz.shared.agents.turns.submission import private_message


class Commander:
    def __init__(self, runtime, agent, manifest):
        self.runtime, self.agent, self.manifest = runtime, agent, manifest

    def message(self, text, user="ann"):
        return private_message(self.agent, user, "chat", text)

    async def run(self, text, files=None, user="ann", creator=True):
        request = self.message(text, user)
        for name, content in (files or {}).items():
            upload = PutFileRequest(room=request.room, user=user, name=name, content=content.encode())
            request.options.attachments.append(await self.runtime.client(StateClient).put_file(upload))
        return (await run_command(command_in(text), self.runtime, request, [self.agent], creator=creator)).text

    async def say(self, text, user="ann"):
        return await TurnClient(self.runtime).take(self.message(text, user))

    async def choices(self, name, typed="", creator=True):
        return await suggest(COMMANDS[name], Invocation(self.runtime, self.message("/"), typed, [self.agent], creator))

    async def in_service(self):
        return await self.runtime.agents.get(await self.runtime.agents.current(self.agent))

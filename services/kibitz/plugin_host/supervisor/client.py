"""Sends a request to a tool's worker, answers its queries, and stores the notes and settings that it returns."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from kibitz.contracts.stored.v1.message_pb2 import File
from kibitz.contracts.v1.agent_pb2 import AgentRef
from kibitz.contracts.v1.geocoding_rpc import GeocodingClient
from kibitz.contracts.v1.knowledge_pb2 import ConsultRequest
from kibitz.contracts.v1.knowledge_rpc import KnowledgeClient
from kibitz.contracts.v1.state_pb2 import PutSettingsRequest, SettingsScope
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.plugin_host.events.sessions import Sessions
from kibitz.plugin_host.protocol import CallContext, HostAnswer, HostQuery, PromptNote, ToolRequest, WorkerReply
from kibitz.plugin_host.secrets import Secrets
from kibitz.plugin_host.supervisor.pool import WorkerPool, WorkerPools
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.errors import KibitzError
from kibitz.shared.platform.storable import storable
from kibitz.shared.plugins import Excerpt
from kibitz.shared.web.geocoding import Geocoding, nominatim_search

MAX_NOTE_CHARACTERS = 4000
MAX_NOTES = 100
_EXCERPTS = 6
_SEARCH_SECONDS = 8


class WorkerClient:
    def __init__(self, runtime: Runtime, pools: WorkerPools, secrets: Secrets) -> None:
        self.pools = pools
        self.runtime = runtime
        self._secrets = secrets
        self._sessions = Sessions(runtime)

    async def ask(self, pool: WorkerPool, ref: AgentRef, request: ToolRequest, seconds: float) -> WorkerReply:
        reply = await pool.ask(request, seconds, partial(self._answer, ref, request.context))
        await self._save_notes(ref, pool, reply.notes[-MAX_NOTES:])
        if reply.settings:
            await self._change_settings(request, reply.settings)
        return reply

    async def _answer(self, ref: AgentRef, context: CallContext, query: HostQuery) -> HostAnswer:
        try:
            if query.about == "secret":
                return HostAnswer(secret=self._secrets.read(query.text))
            if search := query.search:
                geocoding = Geocoding(self.runtime.client(GeocodingClient))
                lookup = nominatim_search(search.url, search.query, search.requests_per_second)
                return HostAnswer(places=await geocoding.look_up(lookup, _SEARCH_SECONDS))
            return await self._search_documents(ref, context, query)
        except KibitzError as error:
            return HostAnswer(error=str(error))

    async def _search_documents(self, ref: AgentRef, context: CallContext, query: HostQuery) -> HostAnswer:
        files = [File(**vars(upload)) for upload in context.uploads if upload.id in query.upload_ids]
        if query.upload_ids and not files:
            return HostAnswer(error="Those files were not uploaded in this conversation.")
        # An erasure could not reach what a plugin made of people's words.
        request = ConsultRequest(agent=ref, queries=[query.text], limit=_EXCERPTS, files=files, without_lessons=True)
        found = await self.runtime.client(KnowledgeClient, retry_seconds=0).consult(request)
        if found.unread and len(found.unread) == len(files):
            return HostAnswer(error=" ".join(found.unread.values()))
        return HostAnswer(excerpts=[Excerpt(passage.title, passage.text) for passage in found.results[0].passages])

    async def _save_notes(self, ref: AgentRef, pool: WorkerPool, notes: Sequence[PromptNote]) -> None:
        texts = defaultdict(list)
        for note in notes:
            texts[note.user, note.channel, note_key(pool, note.tool), note.event].append(note.text)
        for (user, channel, tool, event), lines in texts.items():
            context = CallContext(user=user, agent=ref.name, channel=channel)
            await self._sessions.save_note(context, tool, event, self._safe_to_store("\n".join(filter(None, lines))))

    async def _change_settings(self, request: ToolRequest, wanted: dict[str, str]) -> None:
        """A value equal to the agent's default is not stored, so that it follows later changes to the manifest."""
        context, defaults = request.context, request.context.default_settings
        values = {key: "" if text == defaults.get(key) else self._safe_to_store(text) for key, text in wanted.items()}
        if request.event == "model_changed" and not await self._sessions.exists(context):
            return  # Erased meanwhile.
        scope = SettingsScope(user=context.user, agent=context.agent)
        await self.runtime.client(StateClient).put_settings(PutSettingsRequest(scope=scope, values=values))
        if "model" in values:
            await self._sessions.save_model(context, values["model"])

    def _safe_to_store(self, text: str) -> str:
        return storable(self._secrets.hide(text)[:MAX_NOTE_CHARACTERS])


def note_key(pool: WorkerPool, tool: str) -> str:
    return f"{pool.name}/{tool}"

"""Takes a request to a tool's worker, answers its questions, and keeps what it asks to have kept."""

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
from kibitz.plugin_host.events import sessions as visits
from kibitz.plugin_host.protocol import Answer, Note, PlaceSearch, Question, Reply, Request, Scene
from kibitz.plugin_host.secrets import Secrets
from kibitz.plugin_host.supervisor.pool import Pool
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.errors import KibitzError
from kibitz.shared.platform.storable import storable
from kibitz.shared.plugins import Excerpt
from kibitz.shared.web.geocoding import Geocoding, nominatim_search

MAX_NOTE_CHARACTERS = 4000
MAX_NOTES = 100
_EXCERPTS = 6
_SEARCH_SECONDS = 8


class Desk:
    def __init__(self, runtime: Runtime, secrets: Secrets) -> None:
        self._runtime = runtime
        self._secrets = secrets

    async def ask(self, pool: Pool, ref: AgentRef, request: Request, seconds: float) -> Reply:
        reply = await pool.ask(request, seconds, partial(self._answer, ref, request.scene))
        await self._keep_notes(ref, pool, reply.notes[-MAX_NOTES:])
        if reply.settings:
            await self._change_settings(request, reply.settings)
        return reply

    async def _answer(self, ref: AgentRef, scene: Scene, question: Question) -> Answer:
        if question.about == "secret":
            return Answer(secret=self._secrets.read(question.text))
        if question.search:
            return await self._search_places(question.search)
        files = [File(**vars(upload)) for upload in scene.uploads if upload.id in question.upload_ids]
        if question.upload_ids and not files:
            return Answer(error="Those files were not uploaded in this conversation.")
        request = ConsultRequest(agent=ref, query=question.text, limit=_EXCERPTS, files=files)
        try:
            found = await self._runtime.client(KnowledgeClient, patience=0).consult(request)
        except KibitzError as error:
            return Answer(error=str(error))
        if found.unread and len(found.unread) == len(files):
            return Answer(error=" ".join(found.unread.values()))
        return Answer(excerpts=[Excerpt(passage.title, passage.text) for passage in found.passages])

    async def _search_places(self, search: PlaceSearch) -> Answer:
        geocoding = Geocoding(self._runtime.client(GeocodingClient))
        lookup = nominatim_search(search.url, search.query, search.requests_per_second)
        try:
            return Answer(places=await geocoding.look_up(lookup, _SEARCH_SECONDS))
        except KibitzError as error:
            return Answer(error=str(error))

    async def _keep_notes(self, ref: AgentRef, pool: Pool, notes: Sequence[Note]) -> None:
        texts = defaultdict(list)
        for note in notes:
            texts[note.user, note.channel, note_key(pool, note.entry), note.event].append(note.text)
        for (user, channel, tool, event), lines in texts.items():
            scene, text = Scene(user=user, agent=ref.name, channel=channel), self._kept("\n".join(filter(None, lines)))
            await self._runtime.database.transact(
                partial(visits.keep_note, scene=scene, tool=tool, event=event, text=text)
            )

    async def _change_settings(self, request: Request, wanted: dict[str, str]) -> None:
        """A value that is the agent's own is dropped, so that it follows a later change of the manifest."""
        scene, database = request.scene, self._runtime.database
        values = {
            key: "" if text == scene.default_settings.get(key) else self._kept(text) for key, text in wanted.items()
        }
        if request.event == "model_changed" and not await database.transact(partial(visits.is_known, scene=scene)):
            return  # Erased meanwhile.
        scope = SettingsScope(user=scene.user, agent=scene.agent)
        await self._runtime.client(StateClient).put_settings(PutSettingsRequest(scope=scope, values=values))
        if "model" in values:
            await database.transact(partial(visits.keep_model, scene=scene, model=values["model"]))

    def _kept(self, text: str) -> str:
        return storable(self._secrets.hide(text)[:MAX_NOTE_CHARACTERS])


def note_key(pool: Pool, entry: str) -> str:
    return f"{pool.name}/{entry}"

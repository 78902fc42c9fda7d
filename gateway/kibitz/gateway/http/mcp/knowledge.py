"""`search_knowledge`."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, StringConstraints

from kibitz.contracts.v1.knowledge_pb2 import ConsultRequest
from kibitz.contracts.v1.knowledge_rpc import KnowledgeClient
from kibitz.gateway.http.mcp.tool import MAX_PAGE, MAX_QUERY_CHARACTERS, Json, ServedAgent, Tool
from kibitz.shared.platform.storable import storable


class KnowledgeSearch(BaseModel):
    query: Annotated[
        str,
        StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_QUERY_CHARACTERS),
        AfterValidator(storable),
    ] = Field(description="A whole question that stands alone.")
    limit: int = Field(5, ge=1, description=f"The most sections to give, up to {MAX_PAGE}.")


async def search_knowledge(served: ServedAgent, asked: KnowledgeSearch) -> Json:
    """Searches the documents, and gives whole sections as Markdown, the best first.

    `likely_answer` marks a section that probably answers the query. The others only bear on it. If `has_answer` is
    false, the documents may not say. Cite a section by its `link`, or else by its `title` and `source`.
    """
    request = ConsultRequest(agent=served.ref, queries=[asked.query], limit=min(asked.limit, MAX_PAGE))
    (found,) = (await served.runtime.client(KnowledgeClient).consult(request)).results
    sections = [
        {
            "title": each.title,
            "source": each.source,
            "link": each.link or None,
            "text": each.text,
            "likely_answer": at < found.answers,
        }
        for at, each in enumerate(found.passages)
    ]
    return {"has_answer": found.answers > 0, "sections": sections}


TOOL = Tool(search_knowledge, KnowledgeSearch, lambda agent: agent.knowledge is not None)

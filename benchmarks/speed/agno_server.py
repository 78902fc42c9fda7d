"""The peer: Agno's own server, with history in SQLite. It runs in an environment of its own.

Arguments: the port, the model's URL, the database file, the prompt, and `memory` or `history`.
"""

import sys

import uvicorn
from agno.agent import Agent
from agno.db.sqlite import SqliteDb
from agno.models.openai import OpenAIChat
from agno.os import AgentOS

port, model_url, database, prompt, mode = sys.argv[1:]
agent = Agent(
    id="pal",
    model=OpenAIChat(id="stub", base_url=model_url, api_key="none"),
    instructions=prompt,
    db=SqliteDb(db_file=database),
    add_history_to_context=True,
    update_memory_on_run=mode == "memory",
    telemetry=False,
)
app = AgentOS(agents=[agent], telemetry=False).get_app()
uvicorn.run(app, host="127.0.0.1", port=int(port), log_level="warning", access_log=False)

"""Span attributes, after OpenTelemetry's conventions, whose own Python constants are not stable."""

ERROR_TYPE = "error.type"

RPC_SYSTEM = "rpc.system.name"
RPC_METHOD = "rpc.method"

MESSAGING_SYSTEM = "messaging.system"
MESSAGING_OPERATION_NAME = "messaging.operation.name"
MESSAGING_OPERATION_TYPE = "messaging.operation.type"
MESSAGING_DESTINATION = "messaging.destination.name"
MESSAGING_CONSUMER_GROUP = "messaging.consumer.group.name"

GEN_AI_OPERATION = "gen_ai.operation.name"
GEN_AI_PROVIDER = "gen_ai.provider.name"
GEN_AI_AGENT = "gen_ai.agent.name"
GEN_AI_AGENT_VERSION = "gen_ai.agent.version"
GEN_AI_CONVERSATION = "gen_ai.conversation.id"
GEN_AI_DATA_SOURCE = "gen_ai.data_source.id"
GEN_AI_TOOL_NAME = "gen_ai.tool.name"
GEN_AI_REQUEST_MODEL = "gen_ai.request.model"
GEN_AI_FINISH_REASONS = "gen_ai.response.finish_reasons"
GEN_AI_INPUT_TOKENS = "gen_ai.usage.input_tokens"
GEN_AI_OUTPUT_TOKENS = "gen_ai.usage.output_tokens"
GEN_AI_FIRST_CHUNK = "gen_ai.response.time_to_first_chunk"
GEN_AI_DOCUMENTS = "gen_ai.retrieval.documents"

TURN_ID = "kibitz.turn.id"
SPAN_TURN = "kibitz.span.turn"
"""Carries the turn from a span to its children. It is neither stored nor exported."""
TURN_ATTEMPT = "kibitz.turn.attempt"
TURN_ACTION = "kibitz.turn.action"
TURN_OUTCOME = "kibitz.turn.outcome"
TURN_FIRST_TEXT = "kibitz.turn.time_to_first_text"
CANCELLED = "kibitz.cancelled"
TRANSIT = "kibitz.call.time_on_bus"

INTENTS = "kibitz.intent.intents"
READER = "kibitz.intent.reader"
COMMANDS = "kibitz.intent.commands"
CHANGED_KEYS = "kibitz.intent.changed_keys"
NAMED_ITEMS = "kibitz.intent.items"
HARD_KEYS = "kibitz.retrieval.hard_keys"
ITEMS_PASSING = "kibitz.retrieval.items_passing"
RELAXATIONS = "kibitz.retrieval.relaxations"
EVIDENCE = "kibitz.retrieval.evidence"
MEMORY_CANDIDATES = "kibitz.memory.candidates"
MEMORY_PREFERENCE_KEYS = "kibitz.memory.preference_keys"
MOVES = "kibitz.reply.moves"
CODE_LANGUAGE = "kibitz.code.language"
CODE_STATUS = "kibitz.code.status"
CODE_FILES = "kibitz.code.files"

# These hold what people wrote. Set them only when `settings.trace_content` is on.
GEN_AI_INPUT_MESSAGES = "gen_ai.input.messages"
GEN_AI_OUTPUT_MESSAGES = "gen_ai.output.messages"
GEN_AI_TOOL_ARGUMENTS = "gen_ai.tool.call.arguments"
GEN_AI_TOOL_RESULT = "gen_ai.tool.call.result"
GEN_AI_QUERY = "gen_ai.retrieval.query.text"
ERROR_MESSAGE = "exception.message"
UNDERSTANDING = "kibitz.intent.understanding"
CONSTRAINTS = "kibitz.retrieval.constraints"
PASSAGES = "kibitz.retrieval.passages"
MEMORY_TEXTS = "kibitz.memory.texts"
CODE_SOURCE = "kibitz.code.source"
CODE_OUTPUT = "kibitz.code.output"

# A list of rows, as JSON.
TABLES = frozenset(
    {
        *(COMMANDS, NAMED_ITEMS, GEN_AI_DOCUMENTS, RELAXATIONS, EVIDENCE),
        *(MEMORY_CANDIDATES, CONSTRAINTS, PASSAGES, MEMORY_TEXTS),
    }
)

CONTENT = frozenset(
    {
        *(GEN_AI_INPUT_MESSAGES, GEN_AI_OUTPUT_MESSAGES, GEN_AI_TOOL_ARGUMENTS, GEN_AI_TOOL_RESULT, GEN_AI_QUERY),
        *(ERROR_MESSAGE, UNDERSTANDING, CONSTRAINTS, PASSAGES, MEMORY_TEXTS, CODE_SOURCE, CODE_OUTPUT),
    }
)

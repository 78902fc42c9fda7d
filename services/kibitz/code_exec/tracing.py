"""What the span of a run shows."""

from kibitz.contracts.v1.code_exec_pb2 import RunRequest, RunResult, RunStatus
from kibitz.shared.platform.telemetry import names
from kibitz.shared.platform.telemetry.attributes import SpanAttributes, records_content


def run_attributes(request: RunRequest, result: RunResult) -> SpanAttributes:
    yield names.CODE_LANGUAGE, request.WhichOneof("code")
    yield names.CODE_STATUS, RunStatus.Name(result.status).removeprefix("RUN_STATUS_").lower()
    yield names.CODE_FILES, len(result.files) + len(result.plots)
    if records_content():
        yield names.CODE_SOURCE, request.python or request.shell
        yield names.CODE_OUTPUT, "\n".join([result.output, *result.notices])

"""The records of a person's data export, and the services that write them."""

import json
from datetime import UTC, datetime

from kibitz.contracts.v1.export_pb2 import ExportedRecord

EXPORTERS = ("state", "memory-sleep", "plugin-host")


def record(section: str, **fields: object) -> ExportedRecord:
    return ExportedRecord(section=section, json=json.dumps(fields, ensure_ascii=False))


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from scripts import servers

PROTOS = Path(__file__).parents[2] / "protos"


def breaking(folder):
    try:
        command = [servers.program("buf"), "breaking", "--against", "released.binpb"]
    except servers.NotInstalledError as error:
        pytest.skip(str(error))
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def without(tmp_path, contract, line):
    copy = shutil.copytree(PROTOS, tmp_path / "protos", ignore=shutil.ignore_patterns("*.py*"))
    file = copy / "kibitz/contracts" / contract
    assert line in file.read_text()
    file.write_text(file.read_text().replace(line, ""))
    return copy


def test_the_contracts_keep_all_that_was_released():
    assert breaking(PROTOS).returncode == 0, breaking(PROTOS).stdout


@pytest.mark.parametrize(
    ("contract", "line", "message"),
    [
        ("api/v1/turns.proto", "int32 model_calls = 1;", "Usage"),
        ("stored/v1/turn.proto", "repeated Block blocks = 6;", "Outcome"),
        ("stored/v1/events.proto", "string user_digest = 1;", "UserForgotten"),
    ],
)
def test_a_public_or_stored_field_cannot_be_deleted(tmp_path, contract, line, message):
    assert f'on message "{message}" was deleted' in breaking(without(tmp_path, contract, line)).stdout


def test_a_field_between_services_can_be_deleted(tmp_path):
    assert breaking(without(tmp_path, "v1/knowledge.proto", "int32 limit = 3;")).returncode == 0


def test_no_public_or_stored_message_holds_one_that_may_change():
    for folder in ("api", "stored"):
        sources = "".join(file.read_text() for file in (PROTOS / "kibitz/contracts" / folder).rglob("*.proto"))
        assert sources
        assert set(re.findall(r'import "kibitz/contracts/(\w+)/', sources)) <= {folder}

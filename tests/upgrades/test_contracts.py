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


def test_the_contracts_keep_all_that_was_released(tmp_path):
    copy = shutil.copytree(PROTOS, tmp_path / "protos", ignore=shutil.ignore_patterns("*.py*"))
    assert breaking(copy).returncode == 0, breaking(copy).stdout

    contract = copy / "kibitz/contracts/v1/knowledge.proto"
    contract.write_text(contract.read_text().replace("int32 limit = 3;", ""))
    assert '"limit" on message "ConsultRequest" was deleted' in breaking(copy).stdout

import os
import subprocess
from pathlib import Path

from tests.support.deployment import KIBITZ

AGENT = Path(__file__).with_name("agents") / "eateries.yaml"


def test_no_other_user_can_read_what_is_written_in_an_existing_data_folder(tmp_path):
    (tmp_path / "kibitz.db").touch()
    (tmp_path / "kibitz.db").chmod(0o644)
    environment = os.environ | {"KIBITZ_DATA_DIR": str(tmp_path), "KIBITZ_SANDBOX": "off"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([KIBITZ, "chat", AGENT], env=environment, umask=0, **pipes) as chat:
        chat.stdin.write(b"pizza\n")
        chat.stdin.flush()
        assert chat.stdout.readline()
        modes = {path.name: path.stat().st_mode & 0o777 for path in tmp_path.rglob("*")}
        chat.communicate()
    assert modes.keys() > {"kibitz.db", "kibitz.db-wal", "kibitz.db-shm", "kibitz.log"}
    assert {name: oct(mode) for name, mode in modes.items() if mode not in (0o600, 0o700)} == {}

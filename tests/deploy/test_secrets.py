import shutil
import subprocess

import pytest
from dotenv import dotenv_values

from tests.support.kubernetes import ROOT

NAMES = {"KIBITZ_API_KEYS", "KIBITZ_ADMIN_KEYS", "NATS_PASSWORD", "POSTGRES_PASSWORD"}


@pytest.fixture
def make_secrets(tmp_path):
    (tmp_path / "deploy").mkdir()
    script = shutil.copy(ROOT / "deploy/secrets.sh", tmp_path / "deploy")

    def run():
        subprocess.run([script, "compose"], check=True, capture_output=True)
        return dotenv_values(tmp_path / ".env", encoding="utf-8-sig")

    return run


def test_secrets_differ_are_private_and_are_made_once(make_secrets, tmp_path):
    made = make_secrets()

    assert made.keys() == NAMES
    assert len({value for value in made.values() if len(value) == 48}) == 4
    assert (tmp_path / ".env").stat().st_mode & 0o077 == 0
    assert make_secrets() == made


def test_what_the_owner_wrote_is_kept(make_secrets, tmp_path):
    written = "\ufeffPOSTGRES_PASSWORD=mine\r\n# NATS_PASSWORD=old\r\nKIBITZ_API_KEYS=\r\nKIBITZ_MODEL=small"
    (tmp_path / ".env").write_bytes(written.encode())

    made = make_secrets()

    assert (made["POSTGRES_PASSWORD"], made["KIBITZ_MODEL"]) == ("mine", "small")
    assert len(made["NATS_PASSWORD"]) == len(made["KIBITZ_API_KEYS"]) == 48

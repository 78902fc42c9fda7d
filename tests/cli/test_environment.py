import os
import stat

from kibitz.cli import environment
from kibitz.shared.platform.settings import Settings


def test_the_log_stays_private_when_it_is_rotated(tmp_path, monkeypatch):
    handlers = []
    monkeypatch.setattr(environment, "configure_logs", lambda _level, handler: handlers.append(handler))
    umask = os.umask(0)
    try:
        environment.log_to_file(Settings(data_dir=tmp_path))
        handlers[0].doRollover()
        handlers[0].close()
    finally:
        os.umask(umask)

    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("kibitz.log*")}
    assert modes == {"kibitz.log": 0o600, "kibitz.log.1": 0o600}

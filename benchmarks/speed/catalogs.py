"""What the benchmarks of catalog agents share."""

import os
import re
import statistics
from collections.abc import Sequence
from pathlib import Path

from kibitz.cli.environment import DEMO
from kibitz.shared.platform.settings import Settings


def catalogs() -> dict[str, Path]:
    """The demo, and then Edmonton if KIBITZ_EVAL_DATA is set."""
    data = os.environ.get("KIBITZ_EVAL_DATA")
    return {"the demo": DEMO, **({"Edmonton": Path(data) / "llm-convrec/restaurants"} if data else {})}


def kept_data_dir() -> Path:
    """Apart from the user's own agents, and kept, so that a real catalog is embedded once."""
    return Settings().data_dir / "benchmarks"


def environment_of_a_user(data_dir: Path) -> dict[str, str]:
    ours = ("KIBITZ_", "OPENAI_", "OTEL_", "DISCORD_", "PYTHONDONTWRITEBYTECODE")
    others = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return others | {"KIBITZ_DATA_DIR": str(data_dir)}


def embedded_settings(data_dir: Path, model_url: str | None = None) -> Settings:
    """Whatever the environment names, nothing leaves this machine."""
    servers = {"nats_url": None, "database_url": None, "encoder": None, "openai_api_key": None}
    return Settings(data_dir=data_dir, openai_base_url=model_url, model="scripted", **servers)


def peak_megabytes(pid: int) -> float:
    """Linux alone keeps this figure."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) * 1024 / 1e6


def spread(seconds: Sequence[float]) -> str:
    slow = statistics.quantiles(seconds, n=20, method="inclusive")[-1]
    return (
        f"median {statistics.median(seconds) * 1000:.0f} ms, 95th percentile {slow * 1000:.0f} ms, "
        f"longest {max(seconds) * 1000:.0f} ms, of {len(seconds)}"
    )

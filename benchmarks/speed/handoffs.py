"""The time of a hand-off's requests over HTTP, with no model.

python -m benchmarks.speed.handoffs [COUNT ...]    How many hand-offs are open, and messages wait in one: 5 and 500.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from tests.support.deployment import Deployment

REPEATS = 15


def measure(folder: Path, count: int) -> None:
    (folder / "manual.md").write_text("# Ports\n\nSet `port` to change the port.\n")
    (folder / "help.yaml").write_text("knowledge: manual.md\nhandoff: true\n")
    with Deployment(folder, [folder / "help.yaml"]) as kibitz:
        for _ in range(count):
            person = kibitz.chat("help")
            route = f"/v1/handoffs/{person.say('Talk to a person')['handoff']['id']}"
        for number in range(count):
            person.say(f"It is about order {number}")
        http = kibitz.http
        requests: dict[str, Callable[[], object]] = {
            "an ordinary turn": lambda: kibitz.chat("help").say("How do I change the port?"),
            "asking for a person": lambda: kibitz.chat("help").say("Could I speak to a human?"),
            "a message for staff": lambda: person.say("It arrived broken"),
            "the list": lambda: http.get("/v1/handoffs").raise_for_status(),
            "one with its history": lambda: http.get(route).raise_for_status(),
            "a reply": lambda: http.post(f"{route}/reply", json={"text": "Sorry about that."}).raise_for_status(),
            "fetching replies": lambda: http.get("/v1/replies", params=person.identity).raise_for_status(),
        }
        for name, request in requests.items():
            seconds = []
            for _ in range(REPEATS):
                began = time.perf_counter()
                request()
                seconds.append(time.perf_counter() - began)
            print(f"| {count} | {name} | {statistics.median(seconds) * 1000:.1f} ms |")


if __name__ == "__main__":
    for given in sys.argv[1:] or (5, 500):
        with tempfile.TemporaryDirectory() as made:
            measure(Path(made), int(given))

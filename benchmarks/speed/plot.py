"""Draws the comparison of turns."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.speed.load import Result

_OURS, _THEIRS = ("#0f766e", "#7cc4bc"), ("#57534e", "#b8b2ad")
_PANELS = {
    "turns_a_second": "Turns a second, 32 conversations (more is better)",
    "first_token_alone_ms": "First token in ms, one conversation (less is better)",
}


def draw(results: Sequence[Result], path: Path) -> None:
    servers = list(dict.fromkeys(each.server for each in results))
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    for axes, (measure, title) in zip(figure.subplots(1, 2, sharey=True), _PANELS.items(), strict=True):
        for side, people in enumerate(("new", "returning")):
            own = [each for each in results if each.people == people]
            bars = axes.barh(
                [servers.index(each.server) + 0.38 * side - 0.19 for each in own],
                [getattr(each, measure) for each in own],
                height=0.36,
                color=[(_OURS if each.server.startswith("Kibitz") else _THEIRS)[side] for each in own],
                label=f"{people} people",
            )
            axes.bar_label(bars, fmt="%.0f", padding=3, fontsize=9)
        axes.set_title(title, fontsize=10, loc="left")
        axes.set(xticks=[], yticks=range(len(servers)), yticklabels=servers, ylim=(len(servers) - 0.5, -0.5))
        axes.tick_params(length=0)
        axes.margins(x=0.1)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110, metadata={"Software": None})

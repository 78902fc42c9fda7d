"""Quality on public data. Each module has `measure(data: Path) -> list[Figure]`."""

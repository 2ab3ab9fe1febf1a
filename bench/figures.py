"""What a run cost, and how that is written."""

import sys
from dataclasses import dataclass


@dataclass
class Cost:
    seconds: float
    processor_seconds: float = 0
    megabytes: float = 0
    requests: int = 0
    pushes: int = 0
    git_calls: int = 0
    output: str = ""

    @property
    def time(self) -> str:
        if self.seconds < 1:
            return f"{self.seconds * 1000:.0f} ms"
        return f"{self.seconds:.{2 if self.seconds < 10 else 1}f} s"

    @property
    def traffic(self) -> list[str]:
        pushes = "1 push" if self.pushes == 1 else f"{self.pushes} pushes"
        return [
            text
            for count, text in [(self.requests, f"{self.requests:,} req"), (self.pushes, pushes)]
            if count
        ]

    def __str__(self) -> str:
        return ", ".join([self.time, f"{self.megabytes:.0f} MB", *self.traffic])


def median(costs: list[Cost]) -> Cost:
    """One real run, so that its figures belong together."""
    return sorted(costs, key=lambda cost: cost.seconds)[len(costs) // 2]


def require(holds: object, what: str, cost: Cost) -> None:
    """A run that skipped its work would look fast."""
    if not holds:
        sys.exit(f"No figure, since this is not so: {what}\n{cost.output[-2000:]}")


def print_table(head: list[str], rows: list[list[str]]) -> None:
    lines = [f"| {' | '.join(cells)} |" for cells in [head, *rows]]
    print(lines[0], "|---" * len(head) + "|", *lines[1:], "", sep="\n", flush=True)

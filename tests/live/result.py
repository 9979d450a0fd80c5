"""What one scenario reports to `run`."""

from dataclasses import dataclass, field


@dataclass
class Result:
    faults: list[str] = field(default_factory=list)
    # Each feature that vord does not have yet, with what went wrong for lack of it.
    unbuilt: list[tuple[str, str]] = field(default_factory=list)
    # The seconds by which each status trailed the screen.
    lags: list[float] = field(default_factory=list)
    # What it counted or measured, a line each.
    figures: list[str] = field(default_factory=list)

    def verdict(self) -> str:
        if self.faults:
            return "FAIL"
        return "todo" if self.unbuilt else "ok"

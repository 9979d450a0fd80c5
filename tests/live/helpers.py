"""Small steps that many scenarios take."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

# A JSON object, such as a session of `vord-status --json` or a request to the model.
Json = dict[str, Any]


def until(what: str, holds: Callable[[], object], timeout: float = 20) -> None:
    deadline = time.time() + timeout
    while not holds():
        assert time.time() < deadline, f"never: {what}"
        time.sleep(0.05)


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def write_script(path: Path, text: str) -> str:
    write(path, text).chmod(0o755)
    return str(path)


def read_json_lines(path: Path) -> list[Json]:
    """A log that nothing has written to yet is empty."""
    if not path.exists():
        return []
    return [json.loads(line) for line in path.read_text().splitlines()]


def trust_in_claude(home: Path, folder: Path) -> None:
    config = home / ".claude.json"
    known = json.loads(config.read_text())
    known["projects"][str(folder)] = {"hasTrustDialogAccepted": True}
    config.write_text(json.dumps(known))

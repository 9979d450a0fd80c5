"""What the suites that answer boxes share."""

import itertools
import json

from helpers import Json, until
from model import Reply
from scene import Scene
from sending import (
    REFUSED,
    peek,
    send,
    status,
    wait_for_state,
)

# Each would do something in a composer, or as a key.
REASON = "!touch ran 1 /clear \x1b[201~\x03合計 use the staging database, which has all the rates \\"
ARRIVED_REASON = "!touch ran 1 /clear [201~合計 use the staging database, which has all the rates \\"
TASKS = itertools.count()
NARROW = {"cols": 40, "rows": 24}


def answer(scene: Scene, *words: str, code: int = 0, says: str = "") -> None:
    """Fails the scenario unless the command ends as expected."""
    done = status("answer", "me", *words)
    fault = f"answer {str(words)[:80]} exits {done.returncode}: {done.stderr}\n{scene.term.text()}"
    assert done.returncode == code and says in done.stderr, fault


def refused(scene: Scene, *orders: tuple[str, ...]) -> None:
    """Each order ends with the reason for its refusal, and leaves the box as it was."""
    before = peek()["box"]
    for *words, reason in orders:
        answer(scene, *words, code=REFUSED, says=reason)
    assert peek()["box"] == before, f"a refused answer changed the box:\n{scene.term.text()}"


def open_box(scene: Scene, kind: str, *texts: str) -> Json:
    """Waits for a box that is known in full."""
    seen = None

    def has_come() -> bool:
        nonlocal seen
        seen = peek()["box"]
        is_read = seen and seen["kind"] == kind and seen["complete"] and seen["options"]
        return bool(is_read) and all(text in seen["text"] for text in texts)

    try:
        until("the box is read", has_come, 30)
    except AssertionError:
        raise AssertionError(f"no {kind} box with {str(texts)[:80]}: {seen}\n{scene.term.text()}") from None
    return seen


def provoke(scene: Scene, *replies: Reply) -> None:
    """Begins a turn with these replies."""
    wait_for_state("ready", "done", "idle")
    scene.model.script(*replies)
    send(scene, "Go on")


def number_of(box: Json, start: str) -> str:
    return str(next(option["number"] for option in box["options"] if option["label"].startswith(start)))


def ran(scene: Scene, name: str) -> bool:
    return (scene.project / name).exists()


def reaches_model(scene: Scene, text: str) -> None:
    until(f"the model has {text[:60]!r}", lambda: scene.model.saw(json.dumps(text, ensure_ascii=False)[1:-1]))

"""A turn with a permission box on the oldest releases that vord is known to work with."""

import time

from agents import claude, codex, kimi
from judge import session
from model import Reply
from scene import Scene
from sending import use_old


def old_claude(scene: Scene) -> None:
    use_old(scene)
    term = claude.boot(scene)
    claude.ask(scene, Reply(tools=[claude.asks(5)]), claude.DONE)
    claude.see(scene, claude.PERMISSION, "permission", 3)
    assert "time.sleep" in session()["detail"], "its hooks do not fire"
    term.press("enter")
    claude.see(scene, claude.BUSY, "working", 3)
    claude.see(scene, claude.DONE.text, "finished", idle=True)


def old_codex(scene: Scene) -> None:
    use_old(scene)
    term = scene.start()
    codex.see(scene, "Hooks need review", "dialog")
    term.press("down", "enter")
    term.wait_for(r"gpt\S* \w+ · ~/shop")
    time.sleep(1)
    scene.truth("ready")
    codex.ask(scene, Reply(tools=[codex.escalated("sleep 6")]), Reply(codex.DONE))
    codex.see(scene, codex.BOX, "permission", 3)
    term.press("y")
    codex.see(scene, codex.BUSY, "working", 3)
    codex.see(scene, codex.DONE, "finished")
    assert session()["conversation"]


def old_kimi(scene: Scene) -> None:
    use_old(scene)
    kimi.permission_approved(scene)
    assert session()["conversation"]


SCENARIOS = {"claude": (claude, old_claude), "codex": (codex, old_codex), "kimi": (kimi, old_kimi)}

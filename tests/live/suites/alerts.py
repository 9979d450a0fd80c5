"""Alerts about the real agents, counted at `notify.command` and in the terminal's bytes."""

import shlex
from collections.abc import Callable

from agents import claude, codex, kimi
from desk import Desk
from helpers import read_json_lines, until, write
from model import Reply
from scene import Scene, Script

CONFIG = """[notify]
terminal = "osc9"
command = 'cat >>"$HOME/alerts.jsonl"'
"""


def configure(scene: Scene) -> None:
    write(scene.home / ".config/vord/config.toml", CONFIG)


def alerts(scene: Scene) -> list[str]:
    """Each alert as state/reason. A dialog at start-up is an alert of its own, and not what is counted here."""
    rows = read_json_lines(scene.home / "alerts.jsonl")
    return [f"{row['state']}/{row['reason']}" for row in rows if row["reason"] != "dialog"]


def open_claude_box(scene: Scene) -> str:
    claude.boot(scene)
    claude.ask(scene, Reply("Running the checks.", [claude.asks()]), claude.DONE)
    return claude.PERMISSION


def open_codex_box(scene: Scene) -> str:
    codex.turn(scene, Reply(tools=[codex.escalated("true")]), Reply(codex.DONE))
    return codex.BOX


def open_kimi_box(scene: Scene) -> str:
    kimi.ask(scene, kimi.bash("touch built"), Reply(kimi.DONE))
    return kimi.RUN_BOX


def box_left_open(open_box: Callable[[Scene], str]) -> Script:
    """For longer than Claude takes to send its own reminder."""

    def script(scene: Scene) -> None:
        configure(scene)
        box = open_box(scene)
        scene.term.wait_for(box)
        scene.truth("permission", 70)
        assert alerts(scene) == ["needs_you/permission"], alerts(scene)
        assert scene.term.output().count(f"\x1b]9;vord: {scene.agent.NAME} needs you (permission)") == 1

    return script


def more_work_follows(scene: Scene) -> None:
    """The second prompt is typed during the first turn, so no key marks the first finish as seen."""
    configure(scene)
    term = claude.boot(scene)
    claude.ask(scene, Reply("First answer.", think=4), Reply(claude.DONE.text, think=10))
    term.wait_for(claude.BUSY)
    term.submit("And the tax?")
    term.wait_for("First answer")
    claude.see(scene, claude.BUSY, "working", 7)
    assert alerts(scene) == [], alerts(scene)
    claude.finish(scene)
    assert alerts(scene) == ["done/None"], alerts(scene)


def through_tmux(scene: Scene) -> None:
    configure(scene)
    desk = Desk(scene)
    term = desk.attach("set -g allow-passthrough on")
    desk.tmux("new-window", "-n", "api", shlex.join(desk.sleeper("api")))
    desk.await_session("api")
    term.wait_for(r"api\*")
    desk.declare("api", "blocked", "Which?")
    wanted = "\x1b]9;vord: sleep needs you (question): shop:main · api · Which?\x07"
    until("the alert passes tmux", lambda: wanted in term.output())


SCENARIOS = {
    "claude_box_left_open": (claude, box_left_open(open_claude_box)),
    "codex_box_left_open": (codex, box_left_open(open_codex_box)),
    "kimi_box_left_open": (kimi, box_left_open(open_kimi_box)),
    "more_work_follows": (claude, more_work_follows),
    "through_tmux": (claude, through_tmux),
}

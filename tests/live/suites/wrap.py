"""The wrapper around the real agents: job control, wrapped shells, two at once, and the user's own hooks."""

import json
import os
import re
import shlex
import shutil
import subprocess
import time

from agents import claude, codex, kimi
from helpers import Json, read_json_lines, until, write
from judge import session
from model import Reply
from scene import LOG_HOOK, Scene
from terminal import Terminal

SHELL = ["bash", "--norc", "-i"]
PROMPT = "dev>"


def sessions() -> list[Json]:
    return json.loads(subprocess.check_output(["vord-status", "--json"]))["sessions"]


def through_shell(scene: Scene, shell: list[str], line: str) -> None:
    """Makes `scene.start` open a shell and type the line."""
    start = scene.start
    scene.command = lambda args: ["env", f"PS1={PROMPT} ", *shell]

    def start_in_shell(*args: str, **options: object) -> Terminal:
        term = start(*args, **options)
        scene.status_reports = False
        term.status_reports = False
        term.wait_for(PROMPT)
        term.submit(line)
        return term

    scene.start = start_in_shell


def claude_box(scene: Scene) -> None:
    claude.boot(scene)
    claude.ask(scene, Reply(tools=[claude.asks(4)]), claude.DONE)
    claude.see(scene, claude.PERMISSION, "permission")
    scene.term.press("enter")
    claude.see(scene, claude.BUSY, "working")
    claude.finish(scene)


# For each agent: a turn with a permission box, and a start as far as its composer.
BOX = {claude: claude_box, codex: codex.permission_approved, kimi: kimi.permission_approved}
BOOT = {claude: claude.boot, codex: codex.begin, kimi: kimi.ready}


def one_turn(scene: Scene, term: Terminal) -> None:
    scene.model.script(Reply("The answer is ready."))
    term.submit("Check the cart")
    term.wait_for("The answer is ready")


def suspend(scene: Scene) -> None:
    agent = scene.agent
    through_shell(scene, SHELL, f"vord-wrap {agent.NAME}")
    term = BOOT[agent](scene)
    term.press("ctrl-z")
    term.wait_for("Stopped")
    until("suspended", lambda: (session()["state"], session()["reason"]) == ("paused", "suspended"))
    term.submit("clear; echo shell $((40 + 2))")
    term.wait_for("shell 42")
    term.resize(80, 28)
    term.submit("fg")
    term.wait_for(agent.COMPOSER)
    scene.truth("ready", 2)
    one_turn(scene, term)
    time.sleep(0.5)
    scene.truth("finished", 7)


def typed_into_shell(scene: Scene) -> None:
    through_shell(scene, ["vord-wrap", *SHELL], scene.agent.NAME)
    BOX[scene.agent](scene)
    assert session()["agent"] == scene.agent.NAME, session()
    scene.term.submit("/quit" if scene.agent is codex else "/exit")
    until("the shell is back", lambda: (session()["agent"], session()["state"]) == ("bash", "ready"))


def two_at_once(scene: Scene) -> None:
    agent = scene.agent
    env = {**os.environ, **agent.prepare(scene)}
    if agent is codex:  # its question about hooks comes once
        codex.begin(scene).close()
    terms = [Terminal(["vord-wrap", "--name", name, agent.NAME], env, scene.project) for name in ("one", "two")]
    scene.term = terms[1]

    def states() -> list[str]:
        return [row["raw_state"] for row in sorted(sessions(), key=lambda row: row["name"])]

    for term in terms:
        term.wait_for(agent.COMPOSER)
    until("both ready", lambda: states() == ["ready", "ready"])
    time.sleep(1)
    slow = Reply("Slow answer.", think=10, when="the first part")
    quick = Reply("Quick answer.", think=2, when="the second part")
    scene.model.script(slow, quick)
    terms[0].submit("Do the first part")
    until("only the first works", lambda: states() == ["working", "ready"])
    terms[1].submit("Do the second part")
    until("both work", lambda: states() == ["working", "working"])
    until("only the second is done", lambda: states() == ["working", "done"])
    until("both are done", lambda: states() == ["done", "done"])
    conversations = {row["conversation"] for row in sessions()}
    assert len(conversations - {None}) == 2, conversations
    terms[0].close()


def own_hooks(scene: Scene) -> None:
    agent = scene.agent
    command = shlex.quote(LOG_HOOK)
    handler = {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}
    if agent is claude:
        by_flag = json.dumps({"hooks": {"UserPromptSubmit": handler["Stop"]}})
        term = claude.boot(scene, "--settings", by_flag, settings={"hooks": handler})
        expected = {"UserPromptSubmit", "Stop"}
    elif agent is codex:
        write(scene.home / ".codex/hooks.json", json.dumps({"hooks": handler}))
        term = codex.begin(scene, settings=f"notify = {json.dumps([LOG_HOOK])}")
        expected = {"Stop", "agent-turn-complete"}
    else:
        term = kimi.ready(scene, config=f'\n[[hooks]]\nevent = "Stop"\ncommand = "{command}"\n')
        expected = {"Stop"}
    one_turn(scene, term)
    time.sleep(0.5)
    scene.truth("finished", 2)
    payloads = [hook["payload"] for hook in read_json_lines(scene.home / "hooks.jsonl")]
    assert {payload.get("hook_event_name") or payload["type"] for payload in payloads} == expected, payloads
    assert not re.search(r"(?i)\bhook", term.text()), term.text()


def without_hooks(scene: Scene) -> None:
    scene.command = lambda args: ["vord-wrap", "--no-hooks", scene.agent.NAME, *args]
    BOX[scene.agent](scene)


def hang_up(scene: Scene) -> None:
    term = BOOT[scene.agent](scene)
    scene.model.script(Reply("Too late.", think=30))
    term.submit("Check the cart")
    until("working", lambda: session()["state"] == "working" and session()["conversation"])
    pid = scene.agent_pid()
    term.close()
    until("gone", lambda: session()["state"] == "interrupted" and not os.path.exists(f"/proc/{pid}"), timeout=5)


def moved_binaries(scene: Scene) -> None:
    """Installed under odd paths, then moved away in mid-session, and at last uninstalled."""
    tools = scene.home / "my 'tools' $x"
    moved = scene.home / "moved"
    tools.mkdir()
    for name in "wrap", "hook", "status":
        shutil.copy(f"/mnt/bin/vord-{name}", tools)
    os.environ["VORD_STATE_DIR"] = str(scene.home / "my 'state' $x")
    scene.command = lambda args: [str(tools / "vord-wrap"), scene.agent.NAME, *args]
    term = BOOT[scene.agent](scene)
    one_turn(scene, term)
    until("done", lambda: session()["raw_state"] == "done" and session()["conversation"])
    tools.rename(moved)
    scene.model.script(Reply("Still here.", think=4))
    term.submit("And the tax?")
    scene.truth("working", 2)
    term.wait_for("Still here")
    time.sleep(0.5)
    scene.truth("finished", 2)
    assert not re.search(r"(?i)\bhook", term.text()), term.text()
    term.close()
    subprocess.run([moved / "vord-wrap", "--uninstall"], check=True, capture_output=True)
    registry = scene.home / ".kimi-code/plugins/installed.json"
    assert not registry.exists() or json.loads(registry.read_text())["plugins"] == []


SCENARIOS = {
    f"{script.__name__}_{agent.NAME}": (agent, script)
    for script in (suspend, typed_into_shell, two_at_once, own_hooks, without_hooks, hang_up, moved_binaries)
    for agent in (claude, codex, kimi)
    if (script, agent) != (suspend, kimi)  # Ctrl-Z does not suspend Kimi
}

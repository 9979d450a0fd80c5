"""Peer notes, vord-peers and the edit guard on each real agent, judged by what the scripted model received."""

import json
import os
import re
import shutil
import subprocess
import time
from functools import partial
from itertools import count
from pathlib import Path

from agents import claude, codex, kimi
from helpers import Json, until, write, write_script
from model import Reply
from scene import Scene
from terminal import Terminal

INSTRUCTION = "Commit only your own files"
RULES = {"Run only your own tests": (">=", "1"), "Keep the lock file still": ("=", "1")}
UNMATCHED = "Build with one job"
WORKING_RULES = "Prices are whole cents.\n\n- Never round twice: «ÅÄÖ» 日本語"
PEER_TITLE = "Rework the checkout"
PEER_STUB = """#!/bin/sh
printf '{"hook_event_name": "UserPromptSubmit", "session_id": "peer", "prompt": "%s"}' "$1" | "$VORD_HOOK" >/dev/null
echo "session $VORD_SESSION."
exec sleep 170
"""
CLAUDE_SETTINGS = {"permissions": {"defaultMode": "acceptEdits", "allow": ["Bash(vord-peers:*)"]}}
OPTIONS = {claude: {"settings": CLAUDE_SETTINGS}, codex: {}, kimi: {}}
FLAGS = {claude: [], codex: [], kimi: ["--yolo"]}
RESUME = {claude: ["--resume"], codex: ["resume"], kimi: ["--session"]}
COMPACTED = {claude: "Compacted", codex: "Context compacted", kimi: "Compaction complete"}
TIMEOUT = 40
TURNS = count(1)


def vord(scene: Scene, *words: str) -> str:
    return subprocess.run(words, cwd=scene.project, check=True, capture_output=True, text=True).stdout


def row(scene: Scene, title: str) -> Json:
    sessions = json.loads(vord(scene, "vord-status", "--json"))["sessions"]
    return next(session for session in sessions if session["name"] == title)


def stub_peer(scene: Scene, directory: Path, title: str = PEER_TITLE) -> str:
    """A wrapped script that stays in its first turn. Returns its session's id."""
    stub = scene.home / "stubs/claude"
    if not stub.exists():
        write_script(stub, PEER_STUB)
    term = Terminal(["vord-wrap", "--name", title, str(stub), title], dict(os.environ), directory)
    term.wait_for(r"session \w+\.")
    until("the peer works", lambda: row(scene, title)["state"] == "working", TIMEOUT)
    return row(scene, title)["id"]


def worktree(scene: Scene) -> Path:
    vord(scene, "git", "worktree", "add", "-b", "checkout-v2", "../shop-b")
    return scene.home / "shop-b"


def start(
    scene: Scene, *args: str, name: str = "me", env: dict[str, str] | None = None, command: list[str] | None = None
) -> None:
    agent = scene.agent
    env = {**os.environ, **agent.prepare(scene, **OPTIONS[agent]), **(env or {})}
    command = command or ["vord-wrap", "--name", name, agent.NAME, *FLAGS[agent], *args]
    term = Terminal(command, env, scene.project, 120, 40)
    scene.term = term
    term.wait_for(f"Hooks need review|{agent.COMPOSER}")
    if "Hooks need review" in term.text():
        time.sleep(0.5)
        term.press("down", "enter")
    term.wait_for(agent.COMPOSER)
    time.sleep(2)


def leave(scene: Scene) -> None:
    scene.term.submit("/quit" if scene.agent is codex else "/exit")
    scene.term.wait_exit()


def strings(value: object) -> list[str]:
    """All the text in a JSON value."""
    if isinstance(value, dict):
        return strings(list(value.values()))
    if isinstance(value, list):
        return [text for inner in value for text in strings(inner)]
    return [value] if isinstance(value, str) else []


def turn(scene: Scene, *replies: Reply, name: str = "me") -> str:
    """Plays a turn, and returns all the text of its last request, which holds the whole conversation."""
    number = next(TURNS)
    prompt = f"Do step {number}."
    answer = f"Step {number} is done."
    scene.model.script(*replies, Reply(answer, when=prompt))
    scene.term.submit(prompt)
    scene.term.wait_for(answer)
    until("the turn ends", lambda: row(scene, name)["raw_state"] != "working", TIMEOUT)
    texts = ["\n".join(strings(request)) for request in scene.model.requests]
    return max((text for text in texts if prompt in text and answer not in text), key=len)


def expect(context: str, times: int, *texts: str) -> None:
    notes = [line for line in context.splitlines() if "[vord]" in line]
    for text in texts:
        assert context.count(text) == times, f"{text!r} came {context.count(text)} times, not {times}; notes: {notes}"


def without_tool_list(context: str) -> str:
    """The names of vord's tools and of their server are all that an agent without peers hears of it."""
    return re.sub(r"mcp__(plugin_vord-tools_vord__\w+|vord)|plugin:vord-tools:vord", "", context)


def configure(scene: Scene) -> None:
    vord(scene, "vord-peers", "rules", "instruction", INSTRUCTION)
    for text, condition in {**RULES, UNMATCHED: (">", "1")}.items():
        vord(scene, "vord-peers", "rules", "add", *condition, text)


def write_working_rules(scene: Scene, text: str = WORKING_RULES) -> None:
    write(scene.home / ".config/vord/rules.md", text)


def alone_then_a_peer(scene: Scene) -> None:
    configure(scene)
    start(scene)
    expect(without_tool_list(turn(scene)), 0, "vord", INSTRUCTION, *RULES)
    directory = worktree(scene)
    stub_peer(scene, directory)
    turn(scene)
    context = turn(scene)
    expect(context, 1, PEER_TITLE, "checkout-v2", str(directory), INSTRUCTION, *RULES)
    expect(context, 0, UNMATCHED)
    expect(context, int(scene.agent is not kimi), "vord-status set blocked")
    assert (PEER_TITLE in scene.term.text()) == (scene.agent is kimi), "only Kimi shows a note"


def peer_at_the_start(scene: Scene) -> None:
    configure(scene)
    stub_peer(scene, worktree(scene))
    vord(scene, "vord-peers", "board", "on")
    vord(scene, "vord-peers", "board", "add", "Round the totals", "--why", "A cent is lost")
    start(scene)
    turn(scene)
    vord(scene, "vord-peers", "rules", "add", "<", "3", "Ask before a rebase")
    context = turn(scene)
    expect(context, 1, PEER_TITLE, "Round the totals", "Ask before a rebase")
    expect(context, 0, "A cent is lost")


def child(scene: Scene) -> None:
    configure(scene)
    stub_peer(scene, worktree(scene))
    parent = stub_peer(scene, scene.project, "Lead the work")
    start(scene, env={"VORD_SESSION": parent})
    assert row(scene, "me")["parent"] == parent
    expect(without_tool_list(turn(scene)), 0, "vord", PEER_TITLE, INSTRUCTION, *RULES)


def command(scene: Scene) -> None:
    """The binaries are not on the user's PATH, and the login profile resets it, as Debian's does."""
    peer = stub_peer(scene, worktree(scene))
    binaries = Path(shutil.which("vord-wrap")).parent
    (scene.home / ".profile").write_text("export PATH=/usr/bin:/bin\n")
    by_path = [str(binaries / "vord-wrap"), "--name", "me", scene.agent.NAME, *FLAGS[scene.agent]]
    start(scene, command=by_path, env={"PATH": os.environ["PATH"].replace(f"{binaries}:", "")})
    if scene.agent is codex:
        call = codex.shell("vord-peers; touch ~/outside || echo sandboxed-$((6 * 7))")
    else:
        call = "Bash", {"command": "vord-peers"}
    context = turn(scene, Reply(tools=[call]))
    expect(context, 1, f"{peer}  ", "claude, branch checkout-v2")
    expect(context, 0, f"{row(scene, 'me')['id']}  ")
    expect(context, int(scene.agent is codex), "sandboxed-42")


def edit(scene: Scene, old: str, new: str) -> list[tuple[str, object]]:
    """The model's calls for one edit of cart.py."""
    if scene.agent is codex:
        return [("apply_patch", f"*** Begin Patch\n*** Update File: cart.py\n@@\n-{old}\n+{new}\n*** End Patch")]
    file = {"path": "cart.py"} if scene.agent is kimi else {"file_path": str(scene.project / "cart.py")}
    return [("Read", file), ("Edit", {**file, "old_string": old, "new_string": new})]


def peer_edits(scene: Scene) -> list[Reply]:
    """A second real agent edits cart.py and stays in its turn. Returns the calls for this agent's own edit."""
    start(scene, name=PEER_TITLE)
    calls = edit(scene, "def total(items):", "def total(items, tax):")
    scene.model.script(*(Reply(tools=[call]) for call in calls), Reply("Still at it.", think=170))
    scene.term.submit("Add the tax")
    until("the peer edits", lambda: "tax" in (scene.project / "cart.py").read_text(), TIMEOUT)
    assert "cart.py" in vord(scene, "vord-peers")
    start(scene)
    return [Reply(tools=[call]) for call in edit(scene, "    return sum(items)", "    return round(sum(items))")]


def guard(scene: Scene) -> None:
    replies = peer_edits(scene)
    cart = scene.project / "cart.py"
    before = cart.read_text()
    context = turn(scene, *replies)
    assert cart.read_text() == before, "the refused edit was applied"
    reason = next(line for line in context.splitlines() if "a retry will pass" in line)
    assert PEER_TITLE in reason and "cart.py" in reason and "Re-read" in reason, reason
    expect(turn(scene, *replies), 1, "a retry will pass")
    assert cart.read_text() == "def total(items, tax):\n    return round(sum(items))\n", cart.read_text()


def guard_after_turn(scene: Scene) -> None:
    """The peer has finished. Its file is guarded until the user has seen that."""
    start(scene, name=PEER_TITLE)
    (scene.project / "cart.py").write_text("a = 1\nb = 1\n")
    turn(scene, *(Reply(tools=[call]) for call in edit(scene, "a = 1", "a = 2")), name=PEER_TITLE)
    start(scene)
    replies = [Reply(tools=[call]) for call in edit(scene, "b = 1", "b = 2")]
    expect(turn(scene, *replies), 1, "has just ended a turn")
    assert (scene.project / "cart.py").read_text() == "a = 2\nb = 1\n"
    for columns in 80, 40:
        view = Terminal(["vord-status", "--watch"], dict(os.environ), scene.project, columns, 24)
        view.wait_for(r"⊘[\s\S]*\n.*⊘")
        view.press(" ")
        view.wait_for(r"ago: edit \w+: cart.py")
        scene.output(f"view-{columns}.txt").write_text(view.text())
        view.close()

    vord(scene, "vord-status", "seen", PEER_TITLE)
    start(scene, name="third")
    expect(turn(scene, *replies, name="third"), 0, "a retry will pass")
    assert (scene.project / "cart.py").read_text() == "a = 2\nb = 2\n"


def guard_asks(scene: Scene) -> None:
    write_working_rules(scene, "")
    write(scene.home / ".config/vord/config.toml", '[teamwork]\nguard = "ask"\n')
    scene.model.script(*peer_edits(scene), Reply("It is rounded."))
    scene.term.submit("Round it")
    scene.term.wait_for(r"may\s+undo\s+that\s+work")
    scene.truth("permission")
    assert "round" not in (scene.project / "cart.py").read_text()
    scene.term.press("enter")
    scene.term.wait_for("It is rounded")
    assert "round" in (scene.project / "cart.py").read_text()


def compact(scene: Scene) -> None:
    scene.model.script(Reply("<summary>The cart was checked.</summary>"))
    scene.term.submit("/compact")
    scene.term.wait_for(COMPACTED[scene.agent])
    time.sleep(1)


def compact_and_resume(scene: Scene) -> None:
    write_working_rules(scene)
    start(scene)
    expect(turn(scene), 1, WORKING_RULES)
    sent = len(scene.model.requests)
    compact(scene)
    context = turn(scene)
    expect(context, 1, WORKING_RULES)
    assert len(scene.model.requests) > sent + 1 and "Step 1 is done" not in context, "nothing was compacted"
    session = row(scene, "me")
    leave(scene)
    start(scene, command=["vord-history", "resume", session["id"]])
    expect(turn(scene), 1, WORKING_RULES, "Step 2 is done")


def resume_by_hand(scene: Scene) -> None:
    """A new session has no ledger, so the transcript must tell."""
    configure(scene)
    write_working_rules(scene)
    stub_peer(scene, worktree(scene))
    start(scene)
    turn(scene)
    conversation = row(scene, "me")["conversation"]
    leave(scene)
    start(scene, *RESUME[scene.agent], conversation)
    expect(turn(scene), 1, WORKING_RULES, PEER_TITLE, INSTRUCTION, "Step 1 is done")
    compact(scene)
    leave(scene)
    start(scene, *RESUME[scene.agent], conversation)
    expect(turn(scene), 1, WORKING_RULES, PEER_TITLE)


def fork(scene: Scene) -> None:
    write_working_rules(scene)
    start(scene)
    turn(scene)
    conversation = row(scene, "me")["conversation"]
    time.sleep(5)  # so that the last answer is not the transcript's last change
    leave(scene)
    stub_peer(scene, worktree(scene))
    if scene.agent is kimi:
        sessions = scene.home / ".kimi-code/sessions"
        vord(scene, "kimi", "fork", conversation, "--yes")
        stored = [path.parent.name for path in sessions.glob("*/*/state.json")]
        start(scene, "--session", next(name for name in stored if name != conversation))
    elif scene.agent is codex:
        start(scene, "fork", conversation)
    else:
        start(scene, "--resume", conversation, "--fork-session")
    expect(turn(scene), 1, WORKING_RULES, PEER_TITLE, "Step 1 is done")
    assert row(scene, "me")["conversation"] != conversation


def clear(scene: Scene) -> None:
    write_working_rules(scene)
    stub_peer(scene, worktree(scene))
    start(scene)
    turn(scene)
    scene.term.submit("/clear")
    scene.term.wait_for("Step 1 is done", gone=True)
    time.sleep(2)
    context = turn(scene)
    expect(context, 1, WORKING_RULES, PEER_TITLE)
    expect(context, 0, "Step 1 is done")


def side_question(scene: Scene) -> None:
    """Kimi's /btw takes a note as a prompt does, into a conversation that is thrown away."""
    start(scene)
    turn(scene)
    stub_peer(scene, worktree(scene))
    scene.model.script(Reply("An aside."))
    scene.term.submit("/btw what now")
    scene.term.wait_for("An aside")
    scene.term.press("esc")
    scene.term.wait_for("An aside", gone=True)
    turn(scene)
    expect(turn(scene), 1, PEER_TITLE)


def full_budget(scene: Scene, rules: str) -> None:
    """Rules that fill a reply to the last unit arrive whole, and the peer note follows with the prompt."""
    write_working_rules(scene, rules)
    stub_peer(scene, worktree(scene))
    start(scene)
    expect(turn(scene), 1, rules, PEER_TITLE)


SCRIPTS = alone_then_a_peer, peer_at_the_start, child, command, guard, compact_and_resume, resume_by_hand, fork, clear
SCENARIOS = {f"{agent.NAME}_{script.__name__}": (agent, script) for agent in OPTIONS for script in SCRIPTS}
SCENARIOS |= {f"{agent.NAME}_guard_after_turn": (agent, guard_after_turn) for agent in OPTIONS}
SCENARIOS["kimi_side_question"] = kimi, side_question
SCENARIOS["claude_guard_asks"] = claude, guard_asks
SCENARIOS["claude_full_budget"] = claude, partial(full_budget, rules="é😀 " * 2499 + "end.")
SCENARIOS["codex_full_budget"] = codex, partial(full_budget, rules="éa " * 2499 + "end.")

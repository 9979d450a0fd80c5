"""Agents that vord did not start are listed, and those that it did start are not listed a second time."""

import os
import re
import signal
import threading
import time
from collections.abc import Callable
from functools import partial

from agents import claude, codex
from helpers import Json, write
from model import Reply
from workspace import COMPOSER, Workspace, in_workspace

SCENARIOS = {}
TIMEOUT_SECONDS = 300
QUIT = {"claude": "/exit", "codex": "/quit"}
RELEASE = "/mnt/cache/release/bin"


def add(name: str, script: Callable[[Workspace], None]) -> None:
    SCENARIOS[name] = claude, in_workspace(script)


def bare_rows(work: Workspace) -> list[Json]:
    return [row for row in work.sessions() if not row["wrapped"]]


def shows(work: Workspace, *wanted: str, within: float = 5) -> list[Json]:
    """Waits until the unwrapped rows are these, each as `state/reason` and with `!` if it is stale."""
    deadline = time.time() + within
    while True:
        rows = bare_rows(work)
        states = [f"{row['state']}/{row['reason']}" + "!" * row["stale"] for row in rows]
        if states == list(wanted) or time.time() > deadline:
            work.expect(states == list(wanted), f"vord lists {states}, not {list(wanted)}")
            work.shell("COLUMNS=80 vord-status")
            return rows
        time.sleep(0.1)


def turn(work: Workspace, agent: str, window: str, prompt: str) -> None:
    work.script(agent, Reply(f"Heard {prompt[::-1]}."), when=prompt)
    work.submit(window, prompt)
    work.wait_for(window, f"Heard {prompt[::-1]}")
    time.sleep(1)


def life(agent: str, flags: str, work: Workspace) -> None:
    """Through a turn with a box, a question, `/clear`, an exit and a `kill -9`."""
    work.open_window("watch", "vord-status --watch --alerts")
    work.open_window("feed", "vord-status --watch --alerts --format line")
    work.open_agent("bare", f"command {agent} {flags}")
    [fresh] = shows(work, "idle/None")
    asks = claude.asks(1) if agent == "claude" else codex.escalated("sleep 1")
    work.script(agent, Reply(tools=[asks], think=5), Reply("All is checked."), when="Run the checks")
    work.submit("bare", "Run the checks")
    shows(work, "working/turn")
    work.expect(fresh["id"] in work.shell("vord-peers"), "it is no peer")
    work.wait_for("bare", "Do you want|Would you like")
    shows(work, "needs_you/permission" if agent == "claude" else "working/turn!", within=15)
    work.shell(f"vord-status jump {fresh['id']}; vord-status explain {fresh['id']}")
    window = work.tmux("display-message", "-p", "#{window_name}").strip()
    work.expect(window == "bare", f"jump went to {window}")
    work.expect("exit 3" in work.shell(f"vord-status answer {fresh['id']} yes; echo exit $?"), "answer was taken")
    time.sleep(1.5)
    work.log_screen("watch")
    work.press("bare", "1")
    work.wait_for("bare", "All is checked")
    [rested] = shows(work, "idle/None")
    work.expect(rested["id"] == fresh["id"], "its id has changed")
    work.expect("All is checked" in work.shell(f"vord-history last {fresh['id']}"), "its answer cannot be read")

    if agent == "codex":
        work.press("bare", "BTab")
    question = claude.QUESTION if agent == "claude" else codex.ASK
    work.script(agent, Reply(tools=[question]), when="Ask me")
    work.submit("bare", "Ask me")
    work.wait_for("bare", "Which currency")
    shows(work, "needs_you/question")
    time.sleep(2)
    alerts = re.findall(r"needs you \((\w+)\)", work.alerts())
    wanted = ["permission", "question"] if agent == "claude" else ["question"]
    work.expect(alerts == wanted, f"two watchers have alerted of {alerts}")
    work.press("bare", "Escape")
    shows(work, "idle/None")
    time.sleep(1)
    work.submit("bare", "/clear")
    time.sleep(3)
    shows(work, "idle/None", within=0)
    turn(work, agent, "bare", "After the clear")
    [cleared] = shows(work, "idle/None", within=0)
    work.expect(cleared["conversation"] != rested["conversation"], "it is still in the cleared conversation")
    work.submit("bare", QUIT[agent])
    shows(work)

    work.open_agent("killed", f"command {agent} {flags}")
    work.script(agent, Reply("Too late.", think=8), when="Take your time")
    work.submit("killed", "Take your time")
    [killed] = shows(work, "working/turn")
    os.kill(killed["pid"], signal.SIGKILL)
    # Codex's daemon finishes the turn of a client that has died.
    shows(work, within=20 if (agent, flags) == ("codex", "") else 1)


def never_twice(agent: str, wrapper: str, work: Workspace) -> None:
    """Sampled all the while: at the start, after `/clear` and `/resume`, behind a launcher and in a wrapped shell."""
    stop = threading.Event()
    seen: list[Json] = []

    def sample() -> None:
        while not stop.wait(0.05):
            seen.extend(bare_rows(work))

    def check(step: str, count: int) -> None:
        work.shell("vord-status")
        work.expect(not seen, f"{step}: it was also listed as {seen[:1]}")
        work.expect(len(work.sessions()) == count, f"{step}: {len(work.sessions())} rows")
        seen.clear()

    threading.Thread(target=sample, daemon=True).start()
    work.open_agent("one", f"{wrapper} --name one {agent}")
    turn(work, agent, "one", "Hello from one")
    check("the start", 1)
    first = work.session("one")["conversation"]
    work.submit("one", "/clear")
    time.sleep(3)
    turn(work, agent, "one", "After the clear")
    work.submit("one", f"/resume {first}")
    work.wait_for("one", "Heard eno morf")
    turn(work, agent, "one", "After the resume")
    check("/clear and /resume", 1)
    if agent == "claude":
        work.press("one", "Left")
        work.wait_for("one", "moved to the background")
        time.sleep(4)
        check("the agents view", 1)

    launcher = work.home / "launcher" / agent
    write(launcher, f'#!/bin/sh\n/mnt/cache/node_modules/.bin/{agent} "$@"\necho "It has ended."\n')
    launcher.chmod(0o755)
    work.open_agent("launched", f"{wrapper} {launcher}")
    turn(work, agent, "launched", "Behind a launcher")
    check("a launcher", 2)

    work.open_window("shell", f"{wrapper} bash")
    time.sleep(2)
    work.submit("shell", f"command {agent}")
    work.wait_for("shell", COMPOSER, 60)
    time.sleep(2)
    turn(work, agent, "shell", "In a shell")
    work.submit("shell", "/clear")
    time.sleep(3)
    turn(work, agent, "shell", "Cleared in a shell")
    check("a wrapped shell", 3)
    stop.set()


def codex_clients(work: Workspace) -> None:
    """Each of the daemon's clients has its own row and pane, and a print run has none."""
    windows = {"a": "shop", "b": "shop", "c": "shop-search"}
    for window, folder in windows.items():
        work.open_agent(window, "command codex", folder)
    work.script("codex", Reply("Printed.", think=6), when="Print it")
    work.open_window("print", "command codex exec 'Print it'")
    shows(work, *["idle/None"] * 3, within=0)
    for window in windows:
        work.script("codex", Reply(f"Done in {window}.", think=4), when=f"Work in {window}")
        work.submit(window, f"Work in {window}")
        rows = shows(work, "working/turn", "idle/None", "idle/None")
        pane = work.tmux("display-message", "-p", "-t", window, "#{pane_id}").strip()
        work.expect(rows[0]["terminal"]["pane"] == pane, f"{window} works, and vord names another pane")
        work.wait_for(window, f"Done in {window}")


def doctor_names_kimi(work: Workspace) -> None:
    work.open_agent("bare", "command kimi")
    work.open_agent("wrapped", "vord-wrap kimi")
    count = work.shell("vord-status doctor").count("kimi runs without a wrapper")
    work.expect(count == 1, f"doctor names {count} bare Kimis")


add("doctor_names_kimi", doctor_names_kimi)
add("claude_life", partial(life, "claude", ""))
add("codex_life", partial(life, "codex", ""))
add("codex_life_without_daemon", partial(life, "codex", "--no-daemon"))
add("codex_clients", codex_clients)
for name in QUIT:
    add(f"{name}_never_twice", partial(never_twice, name, "vord-wrap"))
    add(f"{name}_never_twice_release", partial(never_twice, name, f"{RELEASE}/vord-wrap"))

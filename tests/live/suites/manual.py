"""The manual on the real agents: its guide, typed as it is printed, and the README's picture."""

import os
import re
import shutil
import time
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from agents import claude, codex
from displays import Sway
from helpers import Json, until, write, write_script
from model import Model, Reply
from network import Host, serve
from scene import Scene
from sending import status
from suites.view import READING_SECONDS
from terminal import Terminal
from workspace import Workspace

TIMEOUT_SECONDS = 600
GUIDE = Path("/mnt/docs/guide.md")
PROMPT = r"\$$"
LEAVE_ALTERNATE_SCREEN = "\x1b[?1049l"
# One session, whose finish may not have shown yet, or may have turned idle.
COUNTS = "[🟢🟡⚪]1"


class Reader:
    """Someone with an empty home but for a login to Claude, who takes the guide's code blocks in order."""

    def __init__(self, scene: Scene) -> None:
        scene.stop_sampling()
        self.scene = scene
        self.blocks = re.findall(r"(?ms)^```(?:sh|toml)\n(.*?)^```", GUIDE.read_text())
        self.screens: list[str] = []
        installed = scene.home / ".cargo/bin"
        installed.parent.mkdir()
        installed.symlink_to("/mnt/bin")
        # The scenarios `desktop/dunst*` run the real one.
        write_script(scene.home / "bin/notify-send", '#!/bin/sh\necho "$@" >>~/desktop.log\n')
        path = os.environ["PATH"].replace("/mnt/bin", f"{installed}:{scene.home}/bin")
        self.env = {**os.environ, **claude.prepare(scene), "PATH": path}
        write(scene.home / ".bashrc", "PS1='\\W $ '\n")

    def terminal(self, cols: int = 80) -> Terminal:
        term = Terminal(["bash"], self.env, self.scene.project, cols, 30)
        term.wait_for(PROMPT)
        return term

    def follow(self, term: Terminal, then: str) -> None:
        """Types the next block, and waits until the screen shows `then`."""
        for line in self.blocks.pop(0).splitlines():
            term.submit(line)
        self.see(term, then)

    def see(self, term: Terminal, pattern: str) -> None:
        term.wait_for(pattern, 60)
        time.sleep(READING_SECONDS)
        self.screens.append(term.text())

    def ask_to_create(self, term: Terminal, name: str) -> None:
        touch = Reply(tools=[("Bash", {"command": f"touch {name}"})], when=f"Create {name}")
        self.scene.model.script(touch, Reply(f"I made {name}.", when=f"Create {name}"))
        term.submit(f"Create {name}")
        term.wait_for("Do you want to proceed")

    def approve(self, view: Terminal, name: str) -> None:
        self.see(view, f"command: touch {name}")
        view.send("y")
        until("the command has run", (self.scene.project / name).exists)
        self.see(view, "answered yes")


def start_and_answer(reader: Reader, desk: Terminal) -> Terminal:
    """Steps 1 and 2. Returns the agent's terminal."""
    agent = reader.terminal()
    reader.follow(desk, r"(?s)claude is .*alerts are off")
    reader.scene.expect("FAULT" not in desk.text(), "doctor finds a fault in a new home")
    reader.follow(agent, claude.COMPOSER)
    reader.ask_to_create(agent, "hello.txt")
    reader.follow(desk, "permission .* api › .*touch hello.txt")
    reader.follow(desk, "1 needs you")
    reader.approve(desk, "hello.txt")
    reader.see(desk, "I made hello.txt")
    desk.send("q")
    until("the view has ended", lambda: LEAVE_ALTERNATE_SCREEN in desk.output())
    desk.submit("clear")  # pyte has no second screen to go back to
    reader.scene.model.script(Reply("One new file.", when="What did you change?"))
    reader.follow(desk, r"\nOne new file\.\n")
    return agent


def add_alias_and_bars(reader: Reader, desk: Terminal) -> None:
    """Steps 3 and 4."""
    reader.follow(desk, PROMPT)
    reader.follow(desk, PROMPT)
    inside = reader.terminal()
    reader.see(inside, rf"{COUNTS} shop \$")
    inside.submit("tmux -L guide new-session bash")
    inside.wait_for("0:bash")
    reader.follow(inside, f"0:bash.*{COUNTS}")
    inside.send("\x02G")
    reader.see(inside, "─ .*: api ─")
    inside.send("q")


def add_alerts(reader: Reader, desk: Terminal) -> list[str]:
    """Steps 5 and 6, with a server of our own for the push service. Returns the list of what it is sent."""
    pushes: list[str] = []

    def take(_: Model, handler: BaseHTTPRequestHandler, __: Json) -> None:
        pushes.append(handler.headers["Title"])
        handler.send_response(200)
        handler.end_headers()

    reader.follow(desk, "went out through notify.desktop")
    with (reader.scene.home / ".config/vord/config.toml").open("a") as config:
        config.write(reader.blocks.pop(0).replace("https://ntfy.sh", Model(take).url))
    desk.submit("vord-status doctor --alert")
    reader.see(desk, "went out through notify.command")
    return pushes


def answer_from_phone(reader: Reader, pushes: list[str]) -> None:
    """The rest of step 6, for an agent that the alias has started."""
    home = reader.scene.home
    agent = reader.terminal()
    agent.submit("claude")
    reader.see(agent, claude.COMPOSER)
    reader.ask_to_create(agent, "away.txt")
    until("the push has come", lambda: "vord: claude needs you (permission)" in pushes)
    until("the desktop has it too", lambda: "touch away.txt" in (home / "desktop.log").read_text())
    machine = Host("desk", folder=None)
    machine.home = home
    serve(machine)
    phone = reader.terminal(cols=40)
    reader.follow(phone, "needs? you")
    reader.approve(phone, "away.txt")


def come_back(reader: Reader, desk: Terminal, agent: Terminal) -> None:
    """Step 7."""
    agent.submit("/exit")
    agent.wait_for(PROMPT)
    reader.follow(desk, "api .*exited")
    desk.send("new file")
    reader.see(desk, r"new file\. ─")
    desk.press("enter")
    until("it is back", lambda: status("--session", "api", "--template", "{state}").stdout == "ready\n", 60)
    sent = status("send", "api", "--wait", "Once more")
    assert sent.returncode == 0, sent
    reader.scene.expect("One new file" in reader.scene.model.request_for("Once more"), "it is another conversation")


def guide(scene: Scene) -> None:
    reader = Reader(scene)
    try:
        desk = reader.terminal()
        agent = start_and_answer(reader, desk)
        add_alias_and_bars(reader, desk)
        answer_from_phone(reader, add_alerts(reader, desk))
        come_back(reader, desk, agent)
        scene.expect(not reader.blocks, f"the guide has more: {reader.blocks}")
    finally:
        scene.output("screens.txt").write_text("=====\n".join(reader.screens))


def fill(work: Workspace) -> None:
    """Six sessions, each in another state."""
    push = {"command": "git push origin checkout", "description": "Publish the fix for review"}
    options = [{"label": label, "description": f"Prices in {label}"} for label in ("Euro", "Dollar")]
    question = {"question": "Which currency?", "header": "Currency", "options": options}
    sessions = [
        ("fix-cart-total", "claude", "shop-checkout", "needs_you", Reply(tools=[("Bash", push)])),
        ("price-list", "kimi", "shop", "needs_you", Reply(tools=[("AskUserQuestion", {"questions": [question]})])),
        ("migrate-orders", "claude", "shop", "limited", claude.rejection("five_hour", reset_in=2 * 3600)),
        ("faster-search", "codex", "shop-search", "working", Reply(tools=[codex.shell("true")], think=500)),
        ("review-login", "claude", "shop", "working", Reply("Done.", think=500)),
        ("release-notes", "codex", "shop", "done", Reply("The notes are written.")),
    ]
    for name, agent, folder, _, _ in sessions:
        work.open_agent(name, f"vord-wrap --name {name} {agent}", folder)
    for name, agent, _, state, reply in sessions:
        work.script(agent, reply, when=f"Begin {name}")
        work.shell(f"vord-status send {name} 'Begin {name}'")
        until(f"{name} is {state}", lambda name=name, state=state: work.state(name).startswith(state), 60)


def picture(scene: Scene) -> None:
    """The live view in a real terminal. `tests/live/picture` puts it into docs/."""
    work = Workspace(scene)
    fill(work)
    sway = Sway(scene)
    sway.run("swaymsg", "output * resolution 2040x740 scale 2; default_border none; seat * hide_cursor 100")
    write(scene.home / ".config/foot/foot.ini", "font=DejaVu Sans Mono:pixelsize=15\npad=14x10 center\ndpi-aware=no\n")
    sway.open("view", "env", "-u", "VORD_STATE_DIR", shutil.which("vord-status"), "--watch")
    time.sleep(5)  # for the terminal to draw
    sway.screenshot("live-view")


SCENARIOS = {script.__name__: (claude, script) for script in (guide, picture)}

"""A user who works with one real agent, and comes back to its sessions."""

import json
import os
import re
import subprocess
import time
from pathlib import Path

from agents import claude, codex, kimi
from helpers import Json
from model import Reply
from scene import Scene
from terminal import Terminal

COMPOSERS = {"claude": claude.COMPOSER, "codex": r"(GPT|gpt)\S* \w+ · ", "kimi": kimi.COMPOSER}


class User:
    """Works with one agent, in one terminal after another."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.agent = scene.agent
        self.name = self.agent.NAME
        self.env = {**os.environ, **self.agent.prepare(scene)}

    def open(self, *argv: str, cwd: Path | None = None) -> Terminal:
        self.scene.term = Terminal(list(argv), self.env, cwd or self.scene.project)
        return self.scene.term

    def settle(self) -> None:
        term = self.scene.term
        term.wait_for(f"Hooks need review|{COMPOSERS[self.name]}")
        time.sleep(1)
        if "Hooks need review" in term.text():
            term.press("down", "enter")
            term.wait_for(COMPOSERS[self.name])
        time.sleep(1.5)

    def start(self, name: str, *args: str) -> None:
        self.open("vord-wrap", "--name", name, self.name, *args)
        self.settle()

    def resume(self, *args: str) -> None:
        self.open("vord-history", "resume", *args, cwd=self.scene.home)
        self.settle()

    def say(self, prompt: str) -> str:
        """Returns the request that the model got for it."""
        self.scene.model.script(Reply(f"Heard {prompt[::-1]}.", when=prompt))
        self.scene.term.submit(prompt)
        self.scene.term.wait_for(f"Heard {prompt[::-1]}")
        time.sleep(1.5)
        return self.scene.model.request_for(prompt)

    def plan(self) -> None:
        for _ in range(4):
            self.scene.term.press("shift-tab")
            time.sleep(0.7)
            footer = "\n".join(self.scene.term.text().splitlines()[-3:])
            if re.search(r"plan mode on|Plan mode| plan +scripted", footer):
                time.sleep(1)
                return
        raise AssertionError(f"no Plan mode:\n{self.scene.term.text()}")

    def quit(self) -> None:
        self.scene.term.submit("/quit" if self.agent is codex else "/exit")
        assert self.scene.term.wait_exit() == 0

    def talk(self, name: str, prompt: str, *args: str) -> None:
        self.start(name, *args)
        self.say(prompt)
        self.quit()

    def history(self, *args: str) -> subprocess.CompletedProcess[str]:
        command = ["vord-history", *args]
        return subprocess.run(command, env=self.env, cwd=self.scene.home, capture_output=True, text=True, check=False)

    def row(self, name: str) -> Json:
        rows = json.loads(self.history("--json").stdout)["sessions"]
        return next(row for row in rows if row["name"] == name)

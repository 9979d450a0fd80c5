"""A heavy user's workspace: real tmux, bash with an alias for each agent, three worktrees and three models."""

import hashlib
import json
import os
import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

from agents import claude, codex, kimi
from helpers import Json, trust_in_claude, write
from model import Model, Reply
from scene import Scene, Script
from terminal import Terminal

CONFIG = """[notify]
command = 'echo "$(date +%T) [$VORD_ALERT] $VORD_ALERT_TITLE | $VORD_ALERT_TEXT" >> ~/alerts.log'
"""
TMUX_CONF = "set -g default-command bash\nset -g focus-events on\nset -s escape-time 0\n"
WORKTREES = "checkout", "search"
COMPOSER = r"(mode|edits|permissions) on|GPT\S* \w+ · |│ > +│"
HOOK_REVIEW = "Hooks need review"


class Workspace:
    """`window` is always a tmux target. `log` keeps the commands and screens, for whoever reads a failure."""

    def __init__(
        self, scene: Scene, cols: int = 120, rows: int = 36, config: str = CONFIG, **claude_options: object
    ) -> None:
        scene.stop_sampling()
        self.home = scene.home
        self.project = scene.project
        self.expect = scene.expect
        self.size = cols, rows
        self.log: list[str] = []
        self.models = {"claude": scene.model, "codex": Model(codex.serve), "kimi": Model(kimi.serve)}
        self.env = dict(os.environ)
        self.env |= claude.prepare(self._scene_of("claude"), **{"subscription": True, **claude_options})
        self.env |= codex.prepare(self._scene_of("codex"))
        self.env |= kimi.prepare(self._scene_of("kimi"))
        self.shell("git config --global user.name dev; git config --global user.email dev@example.com")
        for branch in WORKTREES:
            self.shell(f"git worktree add -qb {branch} ../shop-{branch}")
            self._trust(self.home / f"shop-{branch}")
        aliases = "".join(f"alias {agent}='vord-wrap {agent}'\n" for agent in self.models)
        (self.home / ".bashrc").write_text(f"PS1='\\W $ '\n{aliases}eval \"$(vord-status init bash)\"\n")
        (self.home / ".tmux.conf").write_text(TMUX_CONF + self.shell("vord-status init tmux"))
        write(self.home / ".config/vord/config.toml", config)
        self.log.clear()
        self.start_tmux()

    def _scene_of(self, agent: str) -> SimpleNamespace:
        return SimpleNamespace(home=self.home, project=self.project, model=self.models[agent])

    def _trust(self, folder: Path) -> None:
        trust_in_claude(self.home, folder)
        digest = hashlib.sha256(str(folder).encode()).hexdigest()[:12]
        trust = json.dumps({"root": str(folder), "trustedAt": 0})
        write(self.home / f".kimi-code/workspace-trust/wd_{folder.name}_{digest}", trust)

    # Commands.

    def _run(self, argv: list[str | Path]) -> subprocess.CompletedProcess[str]:
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(argv, env=self.env, cwd=self.project, text=True, timeout=60, check=False, **pipes)

    def shell(self, line: str) -> str:
        """Returns stdout and stderr together."""
        done = self._run(["bash", "-c", line])
        self.log.append(f"$ {line}\n{done.stdout}[exit {done.returncode}]")
        return done.stdout

    def sessions(self, *options: str) -> list[Json]:
        return json.loads(subprocess.check_output(["vord-status", "--json", *options], env=self.env))["sessions"]

    def session(self, name: str) -> Json:
        return self.sessions("--all", "--session", name)[0]

    def state(self, name: str) -> str:
        return "{state}/{reason}".format(**self.session(name))

    def alerts(self) -> str:
        path = self.home / "alerts.log"
        return path.read_text() if path.exists() else ""

    def script(self, agent: str, *replies: Reply, when: str = "") -> None:
        """Adds to what that agent's model will answer."""
        for reply in replies:
            reply.when = reply.when or when
        self.models[agent].extend(*replies)

    # tmux.

    def tmux(self, *words: str | Path) -> str:
        return self._run(["tmux", "-S", self.home / "tmux.sock", *words]).stdout

    def start_tmux(self) -> None:
        cols, rows = self.size
        self.tmux("new-session", "-d", "-s", "work", "-n", "sh", "-x", str(cols), "-y", str(rows), "-c", self.project)
        self.attach()

    def attach(self) -> None:
        self.term = Terminal(["tmux", "-S", str(self.home / "tmux.sock"), "attach"], self.env, self.project, *self.size)

    def text(self, window: str) -> str:
        return self.tmux("capture-pane", "-p", "-t", window)

    def log_screen(self, window: str) -> None:
        self.log.append(f"--- [{window}]\n" + re.sub(r"\n{3,}", "\n\n", self.text(window)))

    def press(self, window: str, *keys: str) -> None:
        for key in keys:
            self.tmux("send-keys", "-t", window, key)
            time.sleep(0.3)

    def submit(self, window: str, text: str) -> None:
        self.tmux("send-keys", "-t", window, "-l", "--", text)
        time.sleep(0.6)
        self.press(window, "Enter")

    def wait_for(self, window: str, pattern: str, timeout: float = 30) -> None:
        deadline = time.time() + timeout
        while not re.search(pattern, self.text(window)):
            if time.time() > deadline:
                raise TimeoutError(f"{pattern!r} not in {window}:\n{self.text(window)}")
            time.sleep(0.1)

    def open_window(self, window: str, line: str, folder: str = "shop") -> None:
        self.tmux("new-window", "-d", "-n", window, "-c", self.home / folder)
        self.wait_for(window, r"\$")
        self.submit(window, line)

    def open_agent(self, window: str, line: str, folder: str = "shop") -> None:
        """Types a line that starts an agent, and waits for its composer."""
        self.open_window(window, line, folder)
        self.wait_for(window, f"{HOOK_REVIEW}|{COMPOSER}", 60)
        time.sleep(1)
        if HOOK_REVIEW in self.text(window):
            self.press(window, "Down", "Enter")
            self.wait_for(window, COMPOSER)
        time.sleep(1.5)


def in_workspace(script: Callable[[Workspace], None]) -> Script:
    """Leaves the commands, the screens and the faults in log.txt."""

    def run(scene: Scene) -> None:
        work = Workspace(scene)
        try:
            script(work)
        finally:
            scene.output("log.txt").write_text("\n".join(work.log + scene.faults) + "\n")

    return run

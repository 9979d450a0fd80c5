"""Sessions for a bar or a desktop to show: wrapped `sleep`s that `vord-status set` drives."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from helpers import until
from scene import Scene
from terminal import Terminal

# A title that is markup or code to every bar and shell, and how it must be shown.
HOSTILE = "#S #[bg=red] %n $(touch x) <b>& | bash=/bin/echo\x1b\n`touch x`"
PLAIN = "#S #[bg=red] %n $(touch x) <b>& | bash=/bin/echo `touch x`"


class Desk:
    """A state directory and a copy of vord-status under an awkward path, which no snippet finds on PATH."""

    def __init__(self, scene: Scene) -> None:
        scene.stop_sampling()
        self.home = scene.home
        self.project = scene.project
        self.program = self.home / "dev's #1 tools/vord-status"
        self.program.parent.mkdir()
        # A descriptor of ours, inherited by another thread's fork, would make the copy "busy".
        subprocess.run(["cp", shutil.which("vord-status"), self.program], check=True)
        self.wrap = shutil.which("vord-wrap")
        path = [part for part in os.environ["PATH"].split(":") if not os.path.exists(f"{part}/vord-status")]
        self.env = {**os.environ, "VORD_STATE_DIR": str(self.home / "desk"), "PATH": ":".join(path)}

    def run(self, *words: str | Path) -> str:
        done = subprocess.run(words, env=self.env, cwd=self.project, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done
        return done.stdout

    def status(self, *words: str) -> str:
        return self.run(self.program, *words)

    def tmux(self, *words: str | Path) -> str:
        return self.run("tmux", "-S", self.home / "tmux.sock", *words).strip()

    def terminal(self, *argv: str | Path, cols: int = 120, rows: int = 24) -> Terminal:
        return Terminal([str(word) for word in argv], self.env, self.project, cols, rows)

    def sleeper(self, name: str) -> list[str]:
        return [self.wrap, "--name", name, "sleep", "1000"]

    def await_session(self, name: str) -> None:
        until(f"session {name}", lambda: name in self.status("--template", "{title}").splitlines())

    def session(self, name: str, *declaration: str) -> None:
        self.terminal(*self.sleeper(name))
        self.await_session(name)
        if declaration:
            self.declare(name, *declaration)

    def declare(self, name: str, *words: str) -> None:
        self.status("set", "--session", name, *words)

    def attach(self, before: str = "", after: str = "") -> Terminal:
        """tmux with windows one, two and three, each with a session of that name.

        `before` and `after` are the lines around the snippet in its config.
        """
        conf = self.home / "tmux.conf"
        conf.write_text(f"set -g status-right END\n{before}\n{self.status('init', 'tmux')}\n{after}")
        self.tmux("-f", conf, "new-session", "-d", "-s", "work", "-n", "home", "sh")
        for name in "one", "two", "three":
            self.tmux("new-window", "-d", "-n", name, shlex.join(self.sleeper(name)))
            self.await_session(name)
        return self.terminal("tmux", "-S", self.home / "tmux.sock", "attach", cols=160)

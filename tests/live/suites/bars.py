"""The snippets of `vord-status init`, in real tmux, zsh, bash, fish and starship, read from the screen.

The sessions are wrapped `sleep`s that `vord-status set` drives.
"""

import os
import re
import shlex
import shutil
import subprocess
import time
from pathlib import Path

from agents import claude
from terminal import Terminal

HOSTILE = "#S #[bg=red] %n $(touch x) <b>& | bash=/bin/echo\x1b\n`touch x`"
PLAIN = "#S #[bg=red] %n $(touch x) <b>& | bash=/bin/echo `touch x`"


class Desk:
    """A state directory and a copy of vord-status under an awkward path, which no snippet finds on PATH."""

    def __init__(self, scene):
        self.home, self.project = scene.home, scene.project
        self.program = self.home / "dev's #1 tools/vord-status"
        self.program.parent.mkdir()
        # A descriptor of ours, inherited by the judge's fork, would make the copy "busy".
        subprocess.run(["cp", shutil.which("vord-status"), self.program], check=True)
        self.wrap = shutil.which("vord-wrap")
        path = [part for part in os.environ["PATH"].split(":") if not os.path.exists(f"{part}/vord-status")]
        self.env = {**os.environ, "VORD_STATE_DIR": str(self.home / "desk"), "PATH": ":".join(path)}

    def run(self, *words):
        done = subprocess.run(words, env=self.env, cwd=self.project, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done
        return done.stdout

    def status(self, *words):
        return self.run(self.program, *words)

    def tmux(self, *words):
        return self.run("tmux", "-S", self.home / "tmux.sock", *words).strip()

    def terminal(self, *argv, cols=120, rows=24):
        return Terminal([str(word) for word in argv], self.env, self.project, cols, rows)

    def sleeper(self, name):
        return [self.wrap, "--name", name, "sleep", "1000"]

    def await_session(self, name):
        until(lambda: name in self.status("--template", "{title}").splitlines(), f"no session {name}")

    def session(self, name, *declaration):
        self.terminal(*self.sleeper(name))
        self.await_session(name)
        if declaration:
            self.declare(name, *declaration)

    def declare(self, name, *words):
        self.status("set", "--session", name, *words)

    def attach(self, before=""):
        """tmux with windows one, two and three, each with a session of that name."""
        conf = self.home / "tmux.conf"
        conf.write_text(f"set -g status-right END\n{before}\n{self.status('init', 'tmux')}")
        self.tmux("-f", conf, "new-session", "-d", "-s", "work", "-n", "home", "sh")
        for name in "one", "two", "three":
            self.tmux("new-window", "-d", "-n", name, shlex.join(self.sleeper(name)))
            self.await_session(name)
        return self.terminal("tmux", "-S", self.home / "tmux.sock", "attach", cols=160)


def until(holds, problem, timeout=20):
    deadline = time.time() + timeout
    while not holds():
        assert time.time() < deadline, problem
        time.sleep(0.05)


def tmux_lights(scene):
    """Well within tmux's own 15 s between redraws, also for two changes in one second."""
    desk = Desk(scene)
    term = desk.attach()
    term.wait_for(r"0:home\* ⚪ 1:one .*⚪3 END")
    desk.declare("one", "working")
    desk.declare("two", "blocked", "Which?")
    term.wait_for(r"🟢 1:one +🟡 2:two +⚪ 3:three .*🟡1 🟢1 ⚪1 END", timeout=3)
    desk.tmux("join-pane", "-d", "-s", ":2", "-t", ":1")
    term.wait_for(r"🟡 1:one +⚪ 3:three", timeout=3)
    formats = desk.tmux("show", "-g", "status-right", ";", "show", "-g", "window-status-format")
    desk.tmux("source-file", desk.home / "tmux.conf")
    assert desk.tmux("show", "-g", "status-right", ";", "show", "-g", "window-status-format") == formats
    desk.tmux("kill-window", "-t", ":1", ";", "kill-window", "-t", ":3")
    term.wait_for("[🟡🟢⚪]", gone=True, timeout=5)
    feed = Path("/proc", desk.run("pgrep", "-f", "vord-status tmux feed").strip(), "exe")
    assert feed.exists()
    desk.tmux("kill-server")
    until(lambda: not feed.exists(), "the feed outlives tmux")


def tmux_jump(scene):
    desk = Desk(scene)
    term = desk.attach()
    term.wait_for("⚪3")
    term.send("\x02g")
    term.wait_for("no session needs you")
    desk.tmux("new-session", "-d", "-s", "far", "-n", "four", shlex.join(desk.sleeper("four")))
    desk.await_session("four")
    for name in "three", "four", "one":
        desk.declare(name, "blocked", "Which?")
    for name in "three", "four", "one", "three":
        term.send("\x02g")
        term.wait_for(rf"\d:{name}\*", timeout=5)


def tmux_hostile_title(scene):
    desk = Desk(scene)
    term = desk.attach("set -g status-right-length 80\nset -g @vord_options '--template {title}'")
    desk.declare("one", "blocked", "Which?")
    desk.status("rename", "one", HOSTILE)
    term.wait_for(re.escape(PLAIN) + " END")
    assert not list(desk.home.rglob("x"))


def prompt(shell, rc_file, options, hook_up, before=""):
    """`options` sets the template that shows a title; `hook_up` is the documented line."""

    def script(scene):
        desk = Desk(scene)
        assert shutil.which(shell), f"{shell} is not installed"
        rc = desk.home / rc_file
        rc.parent.mkdir(parents=True, exist_ok=True)
        line = hook_up.format(f'"{desk.program}"')
        rc.write_text(f"{before}\n{line}\n{line}\n")
        term = desk.terminal(shell, "-i")
        term.wait_for("shop")
        desk.session("api", "working")
        term.submit("false")
        term.wait_for("🟢1")
        last = term.text().splitlines()[-1]
        assert last.count("🟢") == 1 and "status=1" in last, term.text()
        desk.declare("api", "blocked", "Which?")
        term.press("enter")
        term.wait_for("🟡1")
        desk.status("rename", "api", HOSTILE)
        term.submit(options)
        term.wait_for(re.escape(PLAIN))
        assert not list(desk.home.rglob("x"))

    return script


def starship(scene):
    assert shutil.which("starship"), "starship is not installed"
    desk = Desk(scene)
    config = desk.home / ".config/starship.toml"
    config.parent.mkdir(exist_ok=True)
    snippet = "command_timeout = 5000\n" + desk.status("init", "starship")
    desk.session("api", "working")
    for shell in "bash", "zsh":
        config.write_text(snippet)
        (desk.home / f".{shell}rc").write_text(f'eval "$(starship init {shell})"\n')
        term = desk.terminal(shell, "-i", cols=160)
        term.wait_for("🟢1")
        desk.declare("api", "blocked", HOSTILE)
        term.press("enter")
        term.wait_for("🟡1")
        config.write_text(snippet.replace("--format line", "--format line --template {detail}"))
        term.press("enter")
        # starship writes a dollar for bash as `\$`, which bash shows to root as `#`.
        term.wait_for(re.escape(PLAIN).replace(r"\$", "[$#]"))
        desk.declare("api", "working")
    assert not list(desk.home.rglob("x"))


def live_view(scene):
    """The view's Enter key, from a tmux window of its own."""
    desk = Desk(scene)
    term = desk.attach()
    desk.tmux("new-window", "-n", "view", shlex.join([str(desk.program), "--watch"]))
    desk.declare("two", "blocked", HOSTILE)
    term.wait_for("1 needs you")
    term.press(" ")
    term.wait_for(re.escape(PLAIN))
    term.press("enter")
    term.wait_for(r"2:two\*")


ARRAY = "VORD_PROMPT_OPTIONS=(--template '{title}')"
SCRIPTS = {
    "tmux_lights": tmux_lights,
    "tmux_jump": tmux_jump,
    "tmux_hostile_title": tmux_hostile_title,
    "zsh": prompt("zsh", ".zshrc", ARRAY, 'eval "$({} init zsh)"', "PROMPT='%1~ status=%? '"),
    "bash": prompt("bash", ".bashrc", ARRAY, 'eval "$({} init bash)"', r"PS1='\W status=$? '"),
    "fish": prompt(
        "fish",
        ".config/fish/config.fish",
        "set VORD_PROMPT_OPTIONS --template '{title}'",
        "{} init fish | source",
        "function fish_right_prompt; echo status=$status; end",
    ),
    "starship": starship,
    "live_view": live_view,
}
SCENARIOS = {name: (claude, script) for name, script in SCRIPTS.items()}

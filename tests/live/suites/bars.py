"""The snippets of `vord-status init` in real tmux, shells and prompt themes, read from the screen."""

import json
import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from agents import claude
from desk import HOSTILE, PLAIN, Desk
from helpers import until, write
from scene import Scene, Script


def tmux_lights(scene: Scene) -> None:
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
    until("the feed ends with tmux", lambda: not feed.exists())


def tmux_jump(scene: Scene) -> None:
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


def tmux_hostile_title(scene: Scene) -> None:
    desk = Desk(scene)
    term = desk.attach("set -g status-right-length 80\nset -g @vord_options '--template {title}'")
    desk.declare("one", "blocked", "Which?")
    desk.status("rename", "one", HOSTILE)
    term.wait_for(re.escape(PLAIN) + " END")
    assert not list(desk.home.rglob("x"))


def tmux_late_theme(scene: Scene) -> None:
    """A theme sets the formats after the config has ended, as under `run -b tpm`."""
    desk = Desk(scene)
    write(
        desk.home / "theme",
        "set -g status-right 'A LONG '\nset -ga status-right THEME\nset -g status-right-length 12\n",
    )
    term = desk.attach(after="run -b 'sleep 0.5; tmux source-file ~/theme'")
    term.wait_for(r"⚪ 1:one .*⚪3 A LONG THEME")
    desk.tmux("setw", "-g", "window-status-format", "<#W>", ";", "setw", "-g", "window-status-current-format", "[#W]")
    desk.tmux("select-window", "-t", ":2")
    term.wait_for(r"⚪ <one> ⚪ \[two\]", timeout=5)

    # The user's own place for the counts replaces the default one.
    desk.tmux("set", "-g", "status-left", "#{E:@vord_status}", ";", "set", "-g", "status-left-length", "20")
    term.wait_for(r"(?m)^⚪3 <home>[^3]* A LONG THEME$", timeout=5)
    desk.tmux("set", "-g", "status-left", "")

    # What one session has for itself stays its own.
    formats = desk.tmux("show", "-g", "status-right")
    desk.tmux("set", "-t", "work", "status-right", "OWN")
    term.wait_for("OWN")
    assert desk.tmux("show", "-g", "status-right") == formats


@dataclass
class Shell:
    name: str
    rc_file: str
    # The documented line, with {} for the program.
    hook_up: str
    # The command that makes the prompt show a title.
    show_title: str


SHOW_TITLE = "VORD_PROMPT_OPTIONS=(--template '{title}')"
ZSH = Shell("zsh", ".zshrc", 'eval "$({} init zsh)"', SHOW_TITLE)
BASH = Shell("bash", ".bashrc", 'eval "$({} init bash)"', SHOW_TITLE)
FISH = Shell(
    "fish", ".config/fish/config.fish", "{} init fish | source", "set VORD_PROMPT_OPTIONS --template '{title}'"
)

REBUILDING_ZSH = "theme() { PROMPT='%1~ status=%? ' RPROMPT=%T; }; precmd_functions+=(theme)"
REBUILDING_BASH = r"theme() { PS1='\W status=$? '; }; PROMPT_COMMAND='theme; '"
# As powerlevel10k does, it moves its hook to the end before each prompt, builds the prompt from its list of
# elements alone, and reads that list again only after `p10k reload`.
POWERLEVEL10K = """
POWERLEVEL9K_RIGHT_PROMPT_ELEMENTS=(time)
prompt_time() { p10k segment -t %T; }
p10k() { case $1 in reload) unset elements ;; segment) segments+=" ${@[-1]}" ;; esac; }
_p9k_precmd() {
  (( ${+elements} )) || elements=($POWERLEVEL9K_RIGHT_PROMPT_ELEMENTS)
  segments=
  for element in $elements; do prompt_$element; done
  setopt prompt_subst
  PROMPT='%1~ status=%? ' RPROMPT='$segments'
  precmd_functions=(${precmd_functions:#_p9k_precmd} _p9k_precmd)
}
_p9k_precmd
"""
OH_MY_POSH_THEME = {
    "version": 3,
    "blocks": [
        {
            "type": "prompt",
            "alignment": "left",
            "segments": [{"type": "text", "template": "{{ .PWD }} status={{ .Code }} "}],
        },
        {"type": "rprompt", "segments": [{"type": "text", "template": "posh"}]},
    ],
}


def prompt(shell: Shell, theme: str) -> Script:
    """`theme` sets a prompt that shows the folder and the last command's status."""

    def script(scene: Scene) -> None:
        desk = Desk(scene)
        assert shutil.which(shell.name), f"{shell.name} is not installed"
        line = shell.hook_up.format(f'"{desk.program}"')
        write(desk.home / shell.rc_file, f"{theme}\n{line}\n{line}\n")
        term = desk.terminal(shell.name, "-i")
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
        term.submit(shell.show_title)
        term.wait_for(re.escape(PLAIN))
        (desk.home / "$(touch x)").mkdir()
        term.submit("cd ~/*touch*")
        term.wait_for(r"\(touch x\)( status|[#>])")
        scene.output("screen.txt").write_text(term.text())
        assert not list(desk.home.rglob("x"))

    return script


def oh_my_posh(shell: Shell) -> Script:
    init = f"oh-my-posh init {shell.name} --config ~/theme.json"
    with_theme = prompt(shell, f"{init} | source" if shell is FISH else f'eval "$({init})"')

    def script(scene: Scene) -> None:
        write(scene.home / "theme.json", json.dumps(OH_MY_POSH_THEME))
        with_theme(scene)

    return script


def starship(scene: Scene) -> None:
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


def live_view(scene: Scene) -> None:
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


SCRIPTS = {
    "tmux_lights": tmux_lights,
    "tmux_jump": tmux_jump,
    "tmux_hostile_title": tmux_hostile_title,
    "tmux_late_theme": tmux_late_theme,
    "zsh": prompt(ZSH, "PROMPT='%1~ status=%? '"),
    "bash": prompt(BASH, r"PS1='\W status=$? '"),
    "fish": prompt(FISH, "function fish_right_prompt; echo status=$status; end"),
    "zsh_theme": prompt(ZSH, REBUILDING_ZSH),
    "bash_theme": prompt(BASH, REBUILDING_BASH),
    "powerlevel10k_stand_in": prompt(ZSH, POWERLEVEL10K),
    **{f"oh_my_posh_{shell.name}": oh_my_posh(shell) for shell in (ZSH, BASH, FISH)},
    "starship": starship,
    "live_view": live_view,
}
SCENARIOS = {name: (claude, script) for name, script in SCRIPTS.items()}

"""Bars, notifications and `jump` on real desktops. Each run leaves screenshots."""

import json
import shlex
import signal
import subprocess
import time
from pathlib import Path

from agents import claude
from desk import Desk
from displays import WIDTH, X11, Sway
from helpers import until, write
from scene import Scene

AMBER = "ffb300"
GREEN = "00a040"
WAYBAR_STYLE = f"""
window#waybar {{ background: #222222; color: #ffffff; }}
#custom-vord {{ padding: 0 20px; }}
#custom-vord.amber {{ border-bottom: 4px solid #{AMBER}; }}
#custom-vord.green {{ border-bottom: 4px solid #{GREEN}; }}
"""
MARKUP = r"R&D <b>x</b> a\nb"
ZELLIJ_CONFIG = "show_startup_tips false\nshow_release_notes false\nsession_serialization false\n"


def watchers() -> int:
    found = subprocess.run(["pgrep", "-f", "^/home/dev/dev's #1 tools/vord-status --watch"], capture_output=True)
    return len(found.stdout.split())


def waybar(scene: Scene) -> None:
    """The light follows the session, a click jumps without a PATH, and the feed ends with the bar."""
    sway = Sway(scene)
    module = sway.status("init", "waybar")
    config = write(sway.home / "bar.jsonc", '{"height": 30, "modules-right": ["custom/vord"],\n' + module + "}")
    style = write(sway.home / "bar.css", WAYBAR_STYLE)
    bar = sway.spawn("/usr/bin/waybar", "-c", config, "-s", style, PATH="/nowhere")
    sway.open("agent", *sway.sleeper("api"))
    sway.await_session("api")
    sway.open("other", "sleep", "1000")
    sway.declare("api", "working")
    until("the bar is green", lambda: sway.shows_colour(GREEN))
    sway.status("rename", "api", MARKUP)
    sway.declare(MARKUP, "blocked", "Which?")
    until("the bar is amber", lambda: sway.shows_colour(AMBER) and not sway.shows_colour(GREEN))

    for x in WIDTH - 35, WIDTH - 30:
        sway.point_at(x, 15)
    time.sleep(2)
    sway.screenshot("tooltip")
    sway.click()
    sway.await_focus("agent")

    bar.send_signal(signal.SIGUSR2)
    time.sleep(2)
    sway.declare(MARKUP, "working")
    until("the reloaded bar is green", lambda: sway.shows_colour(GREEN))
    assert watchers() > 0
    bar.kill()
    until("the feed ends with the bar", lambda: watchers() == 0, 5)


def dunst(scene: Scene) -> None:
    """The question is shown as it was typed, although dunst reads markup and notify-send reads backslashes."""
    sway = Sway(scene)
    write(sway.home / ".config/vord/config.toml", "[notify]\ndesktop = true\n")
    config = write(sway.home / "dunstrc", f'[global]\nmarkup = full\nwidth = 500\nframe_color = "#{AMBER}"\n')
    sway.spawn("stdbuf", "-oL", "dunst", "-print", "-conf", config)
    owned = ["--session", "--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames"]
    until("dunst starts", lambda: "org.freedesktop.Notifications" in sway.run("dbus-send", *owned))
    sway.session("api", "blocked", MARKUP)
    until("the notification is drawn", lambda: sway.shows_colour(AMBER))
    sway.screenshot("notification")
    log = scene.output("programs.log").read_text()
    assert log.count("summary: 'vord: sleep needs you (question)'") == 1, log
    assert r"R&amp;D &lt;b&gt;x&lt;/b&gt; a\nb'" in log, log


def start_tmux(desk: Desk) -> list[str | Path]:
    """A server with the session `api` in a window that is not the current one. Returns the command to attach."""
    desk.tmux("-f", "/dev/null", "new-session", "-d", "-s", "work", "-n", "home", "sh")
    desk.tmux("new-window", "-d", "-n", "api", shlex.join(desk.sleeper("api")))
    desk.await_session("api")
    return ["tmux", "-S", desk.home / "tmux.sock", "attach"]


def tmux_window(desk: Desk) -> str:
    return desk.tmux("list-clients", "-F", "#W")


def sway_tmux(scene: Scene) -> None:
    """The window around tmux is on another workspace."""
    sway = Sway(scene)
    sway.open("agent", *start_tmux(sway))
    until("tmux is attached", lambda: tmux_window(sway) == "home")
    sway.run("swaymsg", "workspace 2")
    sway.open("other", "sleep", "1000")
    sway.jump_as_a_bar("api")
    sway.await_focus("agent")
    assert tmux_window(sway) == "api"


def sway_kitty(scene: Scene) -> None:
    """On Wayland kitty selects the tab, and only the compositor can give it the focus."""
    sway = Sway(scene)
    options = [
        "--config",
        "NONE",
        "-o",
        "allow_remote_control=socket-only",
        "--listen-on",
        f"unix:{sway.runtime}/kitty",
    ]
    sway.spawn("kitty", *options, "--class", "agent", *sway.sleeper("api"), LIBGL_ALWAYS_SOFTWARE="1")
    sway.await_focus("agent")
    sway.await_session("api")
    sway.open("other", "sleep", "1000")
    sway.jump_as_a_bar("api")
    sway.await_focus("agent")


def kitty(scene: Scene) -> None:
    """With another TERM, in a tab that is behind another, in a window that is behind another."""
    x11 = X11(scene)
    x11.open_kitty("agent", *x11.sleeper("api"), term="xterm-256color")
    x11.await_session("api")
    x11.kitty("agent", "launch", "--type=tab", "sleep", "1000")
    x11.open_kitty("other", "sleep", "1000")
    x11.jump_as_a_bar("api")
    x11.await_focus("agent")
    x11.screenshot("jumped")
    tabs = json.loads(x11.kitty("agent", "ls"))[0]["tabs"]
    assert [tab["is_focused"] for tab in tabs] == [True, False], tabs


def kitty_tmux(scene: Scene) -> None:
    """The panes keep the variables of the window in which the server was started, and the client is in another."""
    x11 = X11(scene)
    server = ["tmux", "-S", str(x11.home / "tmux.sock"), "-f", "/dev/null"]
    start = shlex.join([*server, "new-session", "-d", "-n", "api", *x11.sleeper("api")])
    x11.open_kitty("first", "sh", "-c", f"{start}; sleep 1000")
    x11.await_session("api")
    x11.tmux("new-window", "-n", "home", "sh")
    x11.open_kitty("agent", *server, "attach")
    until("tmux is attached", lambda: tmux_window(x11) == "home")
    x11.open_kitty("other", "sleep", "1000")
    x11.jump_as_a_bar("api")
    x11.await_focus("agent")
    assert tmux_window(x11) == "api"


def xterm(scene: Scene) -> None:
    """A terminal without remote control, which has inherited the variables of a kitty."""
    x11 = X11(scene)
    x11.env |= {"KITTY_WINDOW_ID": "1", "KITTY_LISTEN_ON": f"unix:{x11.runtime}/gone"}
    x11.open_xterm("agent", *x11.sleeper("api"))
    x11.await_session("api")
    x11.open_xterm("other", "sleep", "1000")
    x11.jump_as_a_bar("api")
    x11.await_focus("agent")


def zellij_command(desk: Desk) -> list[str | Path]:
    """It starts the session `work`. `api` is in the second pane of the first tab, and the second tab is shown."""
    program, *arguments = map(json.dumps, desk.sleeper("api"))
    bar = 'pane size=1 borderless=true { plugin location="tab-bar"; }'
    agent = f"pane command={program} {{ args {' '.join(arguments)}; }}"
    tabs = f'tab name="agents" {{ {bar}; pane; {agent}; }}; tab name="home" focus=true {{ {bar}; pane; }}'
    layout = write(desk.home / "layout.kdl", f"layout {{ {tabs}; }}")
    return ["zellij", "-c", write(desk.home / "zellij.kdl", ZELLIJ_CONFIG), "-s", "work", "-n", layout]


def zellij_shows_api(desk: Desk) -> bool:
    sessions = json.loads(desk.status("--json"))["sessions"]
    pane = f"terminal_{sessions[0]['terminal']['pane']}"
    return pane in desk.run("zellij", "-s", "work", "action", "list-clients").split()


def kitty_zellij(scene: Scene) -> None:
    x11 = X11(scene)
    x11.open_kitty("agent", *zellij_command(x11))
    x11.await_session("api")
    x11.open_kitty("other", "sleep", "1000")
    assert not zellij_shows_api(x11)
    for _ in range(2):
        x11.jump_as_a_bar("api")
        assert zellij_shows_api(x11)
    x11.await_focus("agent")
    x11.screenshot("jumped")


def zellij_in_tmux(scene: Scene) -> None:
    """The pane has the variables of both, and nothing in them tells which is inside."""
    desk = Desk(scene)
    desk.tmux("-f", "/dev/null", "new-session", "-d", "-x", "100", "-y", "30", "-n", "home", "sh")
    desk.tmux("new-window", "-d", "-n", "zellij", *zellij_command(desk))
    desk.await_session("api")
    term = desk.terminal("tmux", "-S", desk.home / "tmux.sock", "attach")
    term.wait_for(r"home\*")
    until("Zellij shows its second tab", lambda: "home" in desk.tmux("capture-pane", "-p", "-t", "zellij"))
    assert not zellij_shows_api(desk)
    desk.status("jump", "--strict", "api")
    assert zellij_shows_api(desk) and tmux_window(desk) == "zellij"


SCRIPTS = waybar, dunst, sway_tmux, sway_kitty, kitty, kitty_tmux, xterm, kitty_zellij, zellij_in_tmux
SCENARIOS = {script.__name__: (claude, script) for script in SCRIPTS}

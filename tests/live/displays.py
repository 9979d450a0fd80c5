"""Real desktops without a monitor: sway, and openbox under Xvfb. They end with the scenario's namespaces."""

import json
import os
import socket
import struct
import subprocess
import time
from pathlib import Path

from desk import Desk
from helpers import Json, until, write
from scene import Scene

WIDTH = 1100
HEIGHT = 420


class Display(Desk):
    """A desk with a screen. Each program's output goes to programs.log."""

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self.scene = scene
        self.runtime = self.home / "run"
        self.runtime.mkdir(mode=0o700)
        self.env["XDG_RUNTIME_DIR"] = str(self.runtime)

    def spawn(self, *argv: str | Path, **variables: str) -> subprocess.Popen[bytes]:
        with self.scene.output("programs.log").open("a") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            return subprocess.Popen(argv, env=self.env | variables, cwd=self.project, **streams)

    def focused(self) -> str | None:
        """The name that the window in front was opened with."""
        raise NotImplementedError

    def screenshot(self, name: str) -> None:
        raise NotImplementedError

    def await_focus(self, name: str) -> None:
        until(f"the window {name} is in front", lambda: self.focused() == name, 40)

    def jump_as_a_bar(self, name: str) -> None:
        """With nothing in the environment but the state directory."""
        state = f"VORD_STATE_DIR={self.env['VORD_STATE_DIR']}"
        self.run("env", "-i", state, self.program, "jump", "--strict", name)


class Sway(Display):
    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        bus = f"unix:path={self.runtime}/bus"
        self.env |= {"DBUS_SESSION_BUS_ADDRESS": bus, "NO_AT_BRIDGE": "1"}
        self.spawn("dbus-daemon", "--session", f"--address={bus}")
        lines = f"xwayland disable\nswaybg_command -\nfocus_follows_mouse no\noutput * resolution {WIDTH}x{HEIGHT}\n"
        config = write(self.home / "sway.conf", lines)
        headless = {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman", "WLR_LIBINPUT_NO_DEVICES": "1"}
        # sway does not run as root.
        self.spawn("unshare", "--map-user=1000", "--map-group=1000", "sway", "-c", config, **headless)
        until("sway starts", lambda: list(self.runtime.glob("sway-ipc.*")) and (self.runtime / "wayland-1").exists())
        self.env |= {"WAYLAND_DISPLAY": "wayland-1", "SWAYSOCK": str(next(self.runtime.glob("sway-ipc.*")))}
        self._pointer = plug_in_pointer(self.runtime / "wayland-1")

    def open(self, name: str, *argv: str | Path) -> None:
        self.spawn("foot", "--app-id", name, *argv)
        self.await_focus(name)

    def focused(self) -> str | None:
        nodes: list[Json] = [json.loads(self.run("swaymsg", "--raw", "-t", "get_tree"))]
        while nodes:
            node = nodes.pop()
            if node["focused"]:
                return node.get("app_id")
            nodes += node["nodes"]
        return None

    def screenshot(self, name: str) -> None:
        self.run("grim", self.scene.output(f"{name}.png"))

    def shows_colour(self, colour: str) -> bool:
        """Whether ten pixels in a row have this colour, such as `ffb300`."""
        pixels = subprocess.check_output(["grim", "-t", "ppm", "-"], env=self.env)
        return bytes.fromhex(colour) * 10 in pixels

    def point_at(self, x: int, y: int) -> None:
        self.run("swaymsg", f"seat seat0 cursor set {x} {y}")
        time.sleep(0.2)

    def click(self) -> None:
        self.run("swaymsg", "seat seat0 cursor press button1; seat seat0 cursor release button1")


def plug_in_pointer(path: Path) -> socket.socket:
    """A headless seat has no pointer, so its clients take no clicks. This one lasts while the socket is open."""
    display, registry, manager, pointer = 1, 2, 3, 4
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(str(path))

    def request(target: int, opcode: int, body: bytes) -> None:
        connection.sendall(struct.pack("IHH", target, opcode, 8 + len(body)) + body)

    request(display, 1, struct.pack("I", registry))  # get_registry
    events = connection.makefile("rb")
    while True:
        _, _, size = struct.unpack("IHH", events.read(8))
        offer = events.read(size - 8)  # a global's number, interface and version
        if b"zwlr_virtual_pointer_manager_v1" in offer:
            break
    request(registry, 0, offer + struct.pack("I", manager))  # bind
    request(manager, 0, struct.pack("II", 0, pointer))  # create_virtual_pointer, on the default seat
    return connection


class X11(Display):
    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self.env |= {"DISPLAY": ":1", "LIBGL_ALWAYS_SOFTWARE": "1"}
        self.spawn("Xvfb", ":1", "-nolisten", "tcp", "-noreset", "-screen", "0", f"{WIDTH}x{HEIGHT}x24")
        until("Xvfb starts", lambda: os.path.exists("/tmp/.X11-unix/X1"))
        write(self.home / ".config/openbox/menu.xml", '<openbox_menu xmlns="http://openbox.org/3.4/menu"/>')
        self.spawn("openbox", "--startup", f"touch {self.runtime}/managed")
        until("openbox starts", (self.runtime / "managed").exists)

    def open_kitty(self, name: str, *argv: str | Path, term: str = "xterm-kitty") -> None:
        options = ["--config", "NONE", "-o", "allow_remote_control=socket-only", "-o", f"term={term}"]
        self.spawn("kitty", *options, "--listen-on", f"unix:{self.runtime}/{name}", "--title", name, *argv)
        self.await_focus(name)

    def kitty(self, name: str, *words: str) -> str:
        return self.run("kitty", "@", "--to", f"unix:{self.runtime}/{name}", *words)

    def open_xterm(self, name: str, *argv: str | Path) -> None:
        self.spawn("xterm", "-T", name, "-xrm", "*allowTitleOps: false", "-e", *argv)
        self.await_focus(name)

    def focused(self) -> str | None:
        command = ["xdotool", "getactivewindow", "getwindowname"]
        return subprocess.run(command, env=self.env, capture_output=True, text=True).stdout.strip() or None

    def screenshot(self, name: str) -> None:
        time.sleep(1)  # for the windows to draw
        self.run("sh", "-c", 'xwd -root | xwdtopnm | pnmtopng >"$0"', self.scene.output(f"{name}.png"))

"""Hosts for a scenario: a real sshd on loopback, throwaway keys, and a home and a link for each host."""

import json
import os
import queue
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from helpers import Json, until, write

SSHD_PORT = 2222
# sshd runs as this user, so that it needs no other. Every host's account is a name for it.
UID = 1000
SSHD_CONFIG = """ListenAddress 127.0.0.1:{port}
HostKey {folder}/host_key
PidFile none
AuthorizedKeysFile .ssh/authorized_keys
StrictModes no
UsePAM no
MaxStartups 100
Banner {folder}/banner
"""


class Link:
    """Passes connections on to sshd. It can be cut, or drop everything without a word."""

    def __init__(self) -> None:
        self.opened = 0
        self._is_cut = False
        self._flowing = threading.Event()
        self._flowing.set()
        self._sockets: list[socket.socket] = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self) -> None:
        self._is_cut = True
        for end in self._sockets:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def silence(self) -> None:
        """Not even a close gets through. As with TCP, what was held up arrives after `mend`."""
        self._flowing.clear()

    def mend(self) -> None:
        self._is_cut = False
        self._flowing.set()

    def _accept(self) -> None:
        while True:
            near, _ = self._listener.accept()
            if self._is_cut:
                near.close()
                continue
            self.opened += 1
            far = socket.create_connection(("127.0.0.1", SSHD_PORT))
            for source, sink in (near, far), (far, near):
                source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._sockets.append(source)
                threading.Thread(target=self._pump, args=(source, sink), daemon=True).start()

    def _pump(self, source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(65536):
                self._flowing.wait()
                sink.sendall(data)
        self._flowing.wait()
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


class Host:
    """An account with its own home. `folder` is where it has vord, if anywhere."""

    def __init__(self, name: str, shell: str = "/bin/bash", folder: str | None = ".local/bin") -> None:
        self.name = name
        self.shell = shell
        self.home = Path("/home") / name
        self.project = self.home / "shop"
        self.project.mkdir(parents=True)
        self.link = Link()
        self.env = {**os.environ, "HOME": str(self.home)}
        if folder:
            (self.home / folder).parent.mkdir(exist_ok=True)
            (self.home / folder).symlink_to(Path(shutil.which("vord-status")).parent)

    def status(self, *words: str) -> str:
        """vord-status as run on the host itself."""
        return subprocess.check_output(["vord-status", *words], env=self.env, text=True)

    def start_sleepers(self, *names: str) -> None:
        for name in names:
            argv = ["vord-wrap", "--name", name, "sleep", "1000"]
            subprocess.Popen(argv, env=self.env, cwd=self.project, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        until("they run", lambda: set(names) <= set(self.status("--template", "{title}").split()), 60)


class Watcher:
    """`vord-status --watch --json` on some hosts."""

    def __init__(self, *hosts: Host, variables: dict[str, str] | None = None) -> None:
        argv = ["vord-status", "--watch", "--json", *options(*hosts)]
        env = {**os.environ, **(variables or {})}
        self.process = subprocess.Popen(argv, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.lines: queue.Queue[tuple[float, str]] = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        for line in self.process.stdout:
            self.lines.put((time.time(), line))

    def wait_for(self, fits: Callable[[Json], object]) -> tuple[float, Json]:
        """The first such listing, and when it came."""
        while True:
            at, line = self.lines.get(timeout=60)
            if fits(listing := json.loads(line)):
                return at, listing


def options(*hosts: Host) -> list[str]:
    return [f"--host={host.name}" for host in hosts]


def serve(*hosts: Host) -> None:
    """Starts sshd, and gives the user a config that names each host."""
    home = Path.home()
    folder = home / "sshd"
    write(folder / "banner", "Authorised use only.\n")
    for key in folder / "host_key", folder / "user_key":
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", key], check=True)
    # ssh finds its config by this file, and not by HOME. The mounts are the scenario's own.
    accounts = [f"root:x:0:0::{home}:/bin/bash"]
    accounts += [f"{host.name}:*:{UID}:{UID}::{host.home}:{host.shell}" for host in hosts]
    for name, lines in ("passwd", accounts), ("group", ["root:x:0:", f"hosts:x:{UID}:"]):
        subprocess.run(["mount", "--bind", write(folder / name, "\n".join(lines) + "\n"), f"/etc/{name}"], check=True)
    config = [f"HostName 127.0.0.1\nHostKeyAlias rig\nIdentityFile {folder}/user_key\nIdentitiesOnly yes"]
    for host in hosts:
        write(host.home / ".ssh/authorized_keys", (folder / "user_key.pub").read_text())
        config.append(f"Host {host.name}\n  User {host.name}\n  Port {host.link.port}")
    write(home / ".ssh/config", "\n".join(config) + "\n")
    write(home / ".ssh/known_hosts", "rig " + (folder / "host_key.pub").read_text())
    write(folder / "config", SSHD_CONFIG.format(port=SSHD_PORT, folder=folder))
    as_user = ["unshare", f"--map-user={UID}", f"--map-group={UID}"]
    sshd = ["/usr/sbin/sshd", "-D", "-f", folder / "config", "-E", folder / "log"]
    subprocess.Popen([*as_user, *sshd], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    until("sshd listens", lambda: (folder / "log").exists() and "listening" in (folder / "log").read_text())


def link_processes() -> dict[int, str]:
    """Each process at either end of a link, with its command line."""
    table = subprocess.check_output(["ps", "-eo", "pid=,args="], text=True)
    rows = (line.split(None, 1) for line in table.splitlines())
    marks = "ssh -T", "/bin/sh -c read", "vord-status --json", "vord-status serve", "vord-status relayed", "sshd: "
    return {int(pid): line for pid, line in rows if line.startswith(marks) and "[listener]" not in line}


def cpu_share(pids: list[int], seconds: float) -> list[float]:
    """For each process, in per cent of one core."""

    def used(pid: int) -> int:
        return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat"))

    before = [used(pid) for pid in pids]
    time.sleep(seconds)
    return [(used(pid) - start) / seconds / 1e7 for pid, start in zip(pids, before)]

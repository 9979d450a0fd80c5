"""Other hosts, through real OpenSSH."""

import json
import os
import shlex
import shutil
import signal
import statistics
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

from agents import claude
from desk import HOSTILE, Desk
from helpers import Json, until, write, write_script
from model import Reply
from network import Host, Watcher, cpu_share, link_processes, options, serve
from scene import Scene
from sending import status
from terminal import Terminal

TIMEOUT_SECONDS = 420
# The view takes an answer once a box has been on show for half a second.
READING_SECONDS = 0.8
AWKWARD = "it's $(touch x) `touch x` \"; touch x # 合計"


def all_reachable(listing: Json) -> bool:
    return all(host["reachable"] for host in listing["hosts"])


def expect_nothing_left(scene: Scene, timeout: float = 5) -> None:
    deadline = time.time() + timeout
    while link_processes() and time.time() < deadline:
        time.sleep(0.1)
    scene.expect(not link_processes(), f"left behind: {link_processes()}")


def claude_on(scene: Scene, host: Host) -> list[str]:
    """The command that starts a wrapped Claude named api on the host."""
    env = claude.prepare(SimpleNamespace(home=host.home, project=host.project, model=scene.model))
    variables = [f"{name}={value}" for name, value in {**env, "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}.items()]
    return ["env", "-C", str(host.project), *variables, "vord-wrap", "--name", "api", "claude"]


def touches(name: str, when: str) -> Reply:
    return Reply(tools=[("Bash", {"command": f"touch {name}"})], when=when)


def box_answered(scene: Scene) -> None:
    """A box on the host turns tmux's bar amber, and is read and answered in the popup."""
    desk = Desk(scene)
    box = Host("box")
    serve(box)
    Terminal(claude_on(scene, box), box.env, box.project).wait_for("mode on")
    write(scene.home / ".config/vord/config.toml", "[status]\nhosts = ['box']\n")
    term = desk.attach("set -g @vord_options '--hosts --symbols ascii'")
    term.wait_for(r" \.4 END")
    scene.model.script(touches("built", "touch x"), Reply("It is built.", when="touch x"))
    sent = status("send", "box:api", AWKWARD)
    assert sent.returncode == 0, sent
    term.wait_for(r"\?1 \.3 END")
    scene.expect(scene.model.saw(json.dumps(AWKWARD, ensure_ascii=False)[1:-1]), "the prompt was changed")
    scene.expect(not list(box.home.glob("**/x")), "a shell ran the prompt")

    term.send("\x02g")
    term.wait_for(r"runs on box")
    time.sleep(1)
    opened = box.link.opened
    term.send("\x02G")
    term.wait_for(r"(?s)permission: box:api.*touch built")
    time.sleep(READING_SECONDS)
    screens = [term.text()]
    term.send("y")
    term.wait_for("box:api: answered yes")
    until("the command has run", (box.project / "built").exists)
    term.wait_for("It is built")
    scene.output("screens.txt").write_text("\n".join([*screens, term.text()]))
    scene.expect(box.link.opened == opened + 1, f"the view made {box.link.opened - opened} connections")
    term.send("q")

    scene.model.script(Reply("Forty-two.", when="How many"))
    asked = status("send", "box:api", "--wait", "-", stdin="How many?")
    scene.expect((asked.returncode, asked.stdout) == (0, "Forty-two.\n"), f"send --wait: {asked}")
    desk.tmux("kill-server")
    expect_nothing_left(scene)


def link_lost(scene: Scene) -> None:
    """A cut link and a silent one, in the bar and the view. What was asked meanwhile is never done."""
    desk = Desk(scene)
    box = Host("box")
    serve(box)
    box.start_sleepers("api")
    box.status("set", "--session", "api", "blocked", "Which?")
    bar = desk.attach("set -g @vord_options '--host box --symbols ascii'")
    views = [Terminal(["vord-status", "--watch", "--host=box"], os.environ, scene.project, n, 16) for n in (80, 40)]
    screens = []

    def shows(in_bar: str, in_view: str) -> None:
        bar.wait_for(in_bar, 60)
        for view in views:
            view.wait_for(in_view, 60)
        time.sleep(0.5)
        screens.extend(view.text() for view in views)

    for fault in box.link.cut, box.link.silence:
        shows(r"\?1 \.3 END", "1 needs you")
        began = time.time()
        fault()
        if fault == box.link.silence:
            views[0].send("p")
        bar.wait_for("unreachable")
        scene.figures.append(f"{fault.__name__}: unreachable after {time.time() - began:.1f} s")
        shows(r" \.3 \(1 host unreachable\) END", r"(?s)unreachable .*box:api.*box is unreachable: \S")
        if fault == box.link.silence:
            views[0].wait_for("not confirmed")
            until("the far side has ended", lambda: "vord-status --json --watch" not in link_processes().values(), 30)
        box.link.mend()
    shows(r"\?1 \.3 END", "1 needs you")
    scene.expect(box.status("--template", "{state}") == "needs_you\n", "a request that had failed was carried out")
    scene.output("screens.txt").write_text("\n".join(screens))
    desk.tmux("kill-server")
    views[0].send("q")
    views[1].close()
    expect_nothing_left(scene)


def login_shells(scene: Scene) -> None:
    """Each has a noisy rc file, and vord outside its PATH."""
    scene.stop_sampling()
    rc_files = {"bash": ".bashrc", "zsh": ".zshenv", "fish": ".config/fish/config.fish", "tcsh": ".tcshrc"}
    rc_files["dash"] = ".profile"
    hosts = [Host(f"on-{shell}", shutil.which(shell), ".cargo/bin") for shell in rc_files]
    for host, rc_file in zip(hosts, rc_files.values()):
        write(host.home / rc_file, "echo Welcome\nprintf 'no line end'\n")
        host.start_sleepers("api")
    serve(*hosts)
    for host in hosts:
        renamed = status("rename", f"{host.name}:api", HOSTILE + AWKWARD)
        scene.expect((renamed.returncode, renamed.stdout, renamed.stderr) == (0, "", ""), f"{renamed}")
        listed = status(*options(host), "--template", "{title}")
        scene.expect(listed.stdout.endswith(AWKWARD + "\n") and not listed.stderr, f"{listed}")
        scene.expect(not list(host.home.glob("**/x")), f"{host.name} ran the name")
    expect_nothing_left(scene)


def bad_hosts(scene: Scene) -> None:
    """In a terminal and with an askpass program, so that ssh could prompt if it were let."""
    scene.stop_sampling()
    causes = {
        "refusing": "Connection refused",
        "silent": "no answer within",
        "stuck": "no answer within",
        "password": "Permission denied",
        "stranger": "Host key verification failed",
        "behind": "Permission denied",
        "lacking": "not installed",
        "garbage": "without an answer",
        "endless": "more than 2 MiB",
    }
    good = Host("good")
    bad = {name: Host(name, folder=None if name == "lacking" else ".local/bin") for name in causes}
    serve(good, *bad.values())
    good.start_sleepers("api")
    config = scene.home / ".ssh/config"
    changes = "Host refusing\n  Port 1\nHost stranger\n  HostKeyAlias new\nHost behind\n  ProxyJump password\nHost *\n"
    config.write_text(changes + config.read_text())
    bad["silent"].link.silence()
    (bad["password"].home / ".ssh/authorized_keys").unlink()
    write(bad["stuck"].home / ".bashrc", "cat >/dev/null\n")
    write(bad["garbage"].home / ".bashrc", "head -c 100000 /dev/urandom; exit\n")
    write(bad["endless"].home / ".bashrc", "exec cat /dev/zero\n")
    askpass = write_script(scene.home / "askpass", "#!/bin/sh\ntouch ~/asked\n")
    env = {**os.environ, "SSH_ASKPASS": askpass, "DISPLAY": ":9"}
    began = time.time()
    argv = ["sh", "-c", '"$@" >~/listing', "sh", "vord-status", "--json", *options(good, *bad.values())]
    term = Terminal(argv, env, scene.project, cols=160)
    scene.expect(term.wait_exit() == 0, term.text())
    scene.expect(time.time() - began < 3, f"the listing took {time.time() - began:.1f} s")
    listing = json.loads((scene.home / "listing").read_text())
    scene.expect([row["host"] for row in listing["sessions"]] == ["good"], f"{listing}")
    for host in listing["hosts"][1:]:
        scene.expect(not host["reachable"] and causes[host["name"]] in host["error"], f"{host}")
    scene.expect("password:" not in term.text() and not (scene.home / "asked").exists(), "ssh prompted")
    scene.output("screens.txt").write_text(term.text())
    bad["silent"].link.mend()
    expect_nothing_left(scene)


def ssh_config(scene: Scene) -> None:
    """A config that is made for logins: no master is left behind, and one that runs is used."""
    scene.stop_sampling()
    box = Host("box")
    serve(box)
    box.start_sleepers("api")
    config = scene.home / ".ssh/config"
    settings = "ControlMaster auto\nControlPath ~/master\nControlPersist yes\nRequestTTY force\nRemoteCommand tmux\n"
    config.write_text(settings + config.read_text())
    scene.expect("box:api" in status("--host=box").stdout, "it is not listed")
    scene.expect(not (scene.home / "master").exists(), "a master was left behind")
    subprocess.run(["ssh", "-qT", "-oRemoteCommand=none", "box", "true"], check=True, stdin=subprocess.DEVNULL)
    (box.home / ".ssh/authorized_keys").unlink()
    watcher = Watcher(box)
    watcher.wait_for(all_reachable)
    box.link.silence()
    watcher.wait_for(lambda listing: listing["sessions"][0]["unreachable"])
    box.link.mend()
    watcher.wait_for(all_reachable)
    watcher.process.kill()
    subprocess.run(["ssh", "-qO", "exit", "box"], check=True)
    expect_nothing_left(scene)


def with_clock(path: Path) -> dict[str, str]:
    """Variables that move a program's wall clock by what the file says, such as `+3h`."""
    return {
        "LD_PRELOAD": str(next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))),
        "FAKETIME_TIMESTAMP_FILE": str(path),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
    }


def clocks(scene: Scene) -> None:
    """The host's clock is five hours slow. Then this machine sleeps, which only its wall clock shows."""
    scene.stop_sampling()
    box = Host("box")
    serve(box)
    slow = with_clock(write(box.home / "clock", "-5h"))
    box.env |= slow
    write(box.home / ".bashrc", "".join(f"export {name}={value}\n" for name, value in slow.items()))
    box.start_sleepers("api")
    assert time.time() - json.loads(box.status("--json"))["now"] > 17000, "the host's clock is right"
    clock = write(scene.home / "clock", "+0")
    watcher = Watcher(box, variables=with_clock(clock))
    _, listing = watcher.wait_for(all_reachable)
    age = listing["now"] - listing["sessions"][0]["started_at"]
    scene.expect(-2 <= age < 60, f"the session is {age} s old")

    box.link.silence()
    write(clock, "+8h")
    woken = time.time()
    doubted, _ = watcher.wait_for(lambda listing: listing["sessions"][0]["unreachable"])
    scene.expect(doubted - woken < 3, f"the old light was shown for {doubted - woken:.1f} s")
    box.link.mend()
    back, _ = watcher.wait_for(all_reachable)
    scene.figures.append(f"back {back - woken:.1f} s after waking")
    scene.expect(box.link.opened == 2, f"{box.link.opened} connections")
    watcher.process.kill()
    expect_nothing_left(scene)


def counted_once(scene: Scene, far_tmux: str | None = None, is_seen: bool = True) -> None:
    """Claude shows in a wrapped ssh in a window of tmux, and is also listed by its host.

    `far_tmux` is the config of a tmux in between. `is_seen` says that the wrapped ssh recognises the box.
    """
    desk = Desk(scene)
    box = Host("box")
    serve(box)
    term = desk.attach("set -g @vord_options '--host box --symbols ascii'")
    tmux = ["tmux", "-uS", str(box.home / "tmux.sock")]
    far_command = shlex.join(claude_on(scene, box))
    if far_tmux is not None:
        write(box.home / ".tmux.conf", far_tmux)
        far_command = f"{shlex.join(tmux)} new-session {far_command}"
    desk.tmux("new-window", "-d", "-n", "far", shlex.join([desk.wrap, "ssh", "-t", "box", far_command]))
    until("Claude is up", lambda: "mode on" in desk.tmux("capture-pane", "-pt", "far"), 60)
    scene.model.script(touches("built", "Build it"))
    sent = status("send", "box:api", "Build it")
    assert sent.returncode == 0, sent
    if is_seen:
        until("the wrapped ssh sees the box", lambda: "needs_you" in desk.status("--template", "{state}"))
    term.wait_for(r"\? 4:far.*\?1 \.3 END" if is_seen else r"\?1 \.4 END")
    rows = json.loads(desk.status("--json", "--host=box"))["sessions"]
    scene.expect([row["host"] for row in rows if row["agent"] == "claude"] == ["box"], f"{rows}")
    if far_tmux is not None:
        subprocess.run([*tmux, "new-window"], env=box.env, check=True)
    term.send("\x02g")
    term.wait_for(r"(?s)touch built.*4:far\*")


def wrapped_ssh(scene: Scene) -> None:
    counted_once(scene)


def wrapped_ssh_and_tmux(scene: Scene) -> None:
    """The far tmux drops the reports. The jump also brings its window back."""
    counted_once(scene, "set -g status off\n")


def wrapped_ssh_and_status_line(scene: Scene) -> None:
    """The far status line hides the box from the screen rules, so only the host knows of it."""
    counted_once(scene, "", is_seen=False)


def twenty_hosts(scene: Scene) -> None:
    """Prints the figures that the budget is about; those of a release build count."""
    scene.stop_sampling()
    hosts = [Host(f"host{number}") for number in range(20)]
    serve(*hosts)
    for host in hosts:
        host.start_sleepers(*(f"job{number}" for number in range(10)))
    for ending in signal.SIGTERM, signal.SIGKILL:
        watcher = Watcher(*hosts)
        _, listing = watcher.wait_for(all_reachable)
        scene.expect(len(listing["sessions"]) == 200, f"{len(listing['sessions'])} sessions are listed")
        if ending == signal.SIGKILL:
            measure(scene, watcher, hosts)
        watcher.process.send_signal(ending)
        expect_nothing_left(scene)
    began = time.time()
    listing = json.loads(status("--json", *options(*hosts)).stdout)
    answered = sum(host["reachable"] for host in listing["hosts"])
    scene.figures.append(f"one listing: {answered} hosts in {time.time() - began:.2f} s")
    scene.expect(time.time() - began < 3, "the listing took more than 3 s")
    expect_nothing_left(scene)


def measure(scene: Scene, watcher: Watcher, hosts: list[Host]) -> None:
    opened = [host.link.opened for host in hosts]
    lags = []
    for count, host in enumerate(hosts, 1):
        host.status("set", "--session", "job0", "blocked", "Which?")
        changed = time.time()
        shown, _ = watcher.wait_for(lambda listing, count=count: listing["counts"]["amber"] == count)
        lags.append(shown - changed)
    clients = [pid for pid, line in link_processes().items() if line.startswith("ssh -T")]
    own, *others = cpu_share([watcher.process.pid, *clients], 30)
    scene.figures.append(f"a change in {statistics.median(lags) * 1000:.0f} ms")
    scene.figures.append(f"at rest: {own:.2f} % CPU, and {sum(others):.2f} % in {len(clients)} ssh")
    scene.expect(statistics.median(lags) < 0.1, "a change took more than 100 ms")
    scene.expect(watcher.lines.empty(), "it printed while nothing changed")
    scene.expect([host.link.opened for host in hosts] == opened, "a link was opened again")


SCRIPTS = box_answered, link_lost, login_shells, bad_hosts, ssh_config, clocks, twenty_hosts
SCRIPTS += wrapped_ssh, wrapped_ssh_and_tmux, wrapped_ssh_and_status_line
SCENARIOS = {script.__name__: (claude, script) for script in SCRIPTS}

"""A user who is not root installs a release build, in each way, and a real agent gets its light.

The builds take minutes, so it runs only when it is named. It does not use the binaries of `--bin`.
"""

import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from agents import claude, codex, kimi
from judge import session
from model import Reply
from scene import Scene, Script
from suites.wrap import BOX

ONLY_WHEN_NAMED = True
BUILDS = Path("/mnt/cache/builds")
NOBODY = 65534


def as_user(script: Script) -> Script:
    def run(scene: Scene) -> None:
        # When an ordinary user starts the rig, its root is that user, and there is no other id.
        if Path("/proc/self/uid_map").read_text().split()[2] == "1":
            script(scene)
            return
        subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", scene.home], check=True)
        # conda-forge's node looks for this file by its path in root's home.
        os.environ["OPENSSL_CONF"] = "/dev/null"
        os.setgroups([])
        # The saved ids let this process write its results afterwards. No program inherits them.
        os.setresgid(NOBODY, NOBODY, 0)
        os.setresuid(NOBODY, NOBODY, 0)
        try:
            script(scene)
            assert Path(f"/proc/{session()['pid']}").stat().st_uid == NOBODY, "the agent ran as root"
        finally:
            os.setresuid(0, 0, 0)
            os.setresgid(0, 0, 0)

    return run


def use_only(folder: Path) -> None:
    os.environ["PATH"] = os.environ["PATH"].replace("/mnt/bin", str(folder))
    assert shutil.which("vord-wrap") == str(folder / "vord-wrap")


def install_archive(*options: str) -> None:
    (archive,) = BUILDS.glob("archive/*.tar.gz")
    command = ["sh", BUILDS / "archive/install.sh", "--archive", archive, *options]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0 and not done.stderr, done


def from_archive(scene: Scene) -> None:
    install_archive()
    use_only(scene.home / ".local/bin")


def from_git(scene: Scene) -> None:
    use_only(BUILDS / "git/bin")


def from_crate(scene: Scene) -> None:
    use_only(BUILDS / "crate/bin")


def gets_its_light(install: Callable[[Scene], None]) -> Script:
    def run(scene: Scene) -> None:
        install(scene)
        BOX[scene.agent](scene)
        assert session()["conversation"], "its hooks do not fire"
        doctor = subprocess.run(["vord-status", "doctor"], capture_output=True, text=True, check=False)
        assert doctor.returncode == 0, doctor.stdout

    return as_user(run)


def upgrade_behind_shim(scene: Scene) -> None:
    """A plain `claude` is wrapped, and keeps its hooks when every binary is replaced under it."""
    from_archive(scene)
    install_archive("--shims")
    os.environ["PATH"] = f"{scene.home}/.local/share/vord/shims:{os.environ['PATH']}"
    scene.command = lambda args: ["claude", *args]
    claude.boot(scene)
    wrapper = scene.home / ".local/bin/vord-wrap"
    old = wrapper.stat().st_ino
    install_archive("--shims")
    assert wrapper.stat().st_ino != old, "nothing was replaced"
    claude.ask(scene, Reply(tools=[claude.asks(4)]), claude.DONE)
    claude.see(scene, claude.PERMISSION, "permission", 3)
    assert "time.sleep" in session()["detail"], "its hooks do not fire"
    scene.term.press("enter")
    claude.see(scene, claude.BUSY, "working")
    claude.finish(scene)


SCENARIOS = {
    f"{way}_{agent.NAME}": (agent, gets_its_light(install))
    for way, install in {"archive": from_archive, "git": from_git, "crate": from_crate}.items()
    for agent in (claude, codex, kimi)
}
SCENARIOS["archive_upgrade"] = (claude, as_user(upgrade_behind_shim))

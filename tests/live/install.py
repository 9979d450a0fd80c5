"""Installs what the scenarios need into the user's cache directory. Nothing on the system changes."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import builds

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "vord-rig"
AGENTS = ("@anthropic-ai/claude-code@2.1.358", "@openai/codex@0.177.3", "@moonshot-ai/kimi-code@2.1.0")
OLD_AGENTS = ("@anthropic-ai/claude-code@2.1.220", "@openai/codex@0.145.0", "@moonshot-ai/kimi-code@0.38.0")
# Installed only for the scenarios that have their names.
FURTHER_AGENTS = {
    "gemini": "@google/gemini-cli@0.72.0",
    "opencode": "opencode-ai@1.19.5",
    "copilot": "@github/copilot@1.0.102",
}
MIN_NODE = (22, 19)  # Kimi's
RELEASE = "131e122"


@dataclass(frozen=True)
class Needs:
    """What the scenarios that fit `pattern` need, beyond the agents and the system's tmux, zsh and fish."""

    pattern: str
    conda: tuple[str, ...] = ()
    debian: tuple[str, ...] = ()
    pip: tuple[str, ...] = ()
    old_agents: bool = False
    release: bool = False
    build: str | None = None


FONTS = ("fontconfig", "fonts-dejavu-core", "fonts-noto-color-emoji")
SWAY = ("sway", "foot", "grim", "dbus-daemon", *FONTS)
NEEDS = (
    Needs("old/*", old_agents=True),
    Needs("*_old", old_agents=True),
    Needs("unwrapped/*_release", release=True),
    *(Needs(f"installed/{way}_*", build=way) for way in builds.BUILDS),
    Needs("history/*", pip=("asciinema",)),
    Needs("tools/official_client*", pip=("mcp",)),
    Needs("bars/starship", conda=("starship",)),
    Needs("bars/oh_my_posh*", conda=("oh-my-posh",)),
    Needs("desktop/*zellij*", conda=("zellij",)),
    Needs("desktop/sway_*", debian=SWAY),
    Needs("desktop/sway_kitty", debian=("kitty", "libgl1-mesa-dri", "libegl1", "libegl-mesa0", "libwayland-egl1")),
    Needs("desktop/waybar*", debian=(*SWAY, "waybar")),
    Needs("desktop/dunst*", debian=(*SWAY, "dunst", "libnotify-bin", "dbus-bin")),
    Needs(
        "desktop/kitty*",
        debian=("kitty", "xvfb", "openbox", "xdotool", "libgl1-mesa-dri", "x11-apps", "netpbm", *FONTS),
    ),
    Needs("desktop/xterm*", debian=("xterm", "xvfb", "openbox", "xdotool", "x11-apps", "netpbm", *FONTS)),
    Needs("hosts/*", debian=("openssh-server", "openssh-client", "tcsh")),
    Needs("hosts/clocks", debian=("libfaketime",)),
    Needs("manual/guide", debian=("openssh-server", "openssh-client")),
    Needs("manual/picture", debian=SWAY),
    Needs("layouts/jj*", conda=("jujutsu",)),
)


def needs_of(scenario: str) -> list[Needs]:
    return [needs for needs in NEEDS if fnmatch(scenario, needs.pattern)]


def further_agents_of(scenario: str) -> list[str]:
    return [agent for agent in FURTHER_AGENTS if agent in scenario]


def install_agents() -> None:
    def install() -> None:
        if node_version() < MIN_NODE and not (CACHE / "node").exists():
            conda(CACHE / "node", "nodejs>={}.{}".format(*MIN_NODE))
        npm(CACHE, AGENTS)
        pip("pyte")

    once(CACHE / "installed", AGENTS, install)


def install_for(scenarios: list[str]) -> None:
    for agent in dict.fromkeys(agent for scenario in scenarios for agent in further_agents_of(scenario)):
        packages = [FURTHER_AGENTS[agent]]
        once(CACHE / agent / "installed", packages, partial(npm, CACHE / agent, packages))
    for needs in dict.fromkeys(needs for scenario in scenarios for needs in needs_of(scenario)):
        if needs.old_agents:
            once(CACHE / "old/installed", OLD_AGENTS, lambda: npm(CACHE / "old", OLD_AGENTS))
        if needs.release:
            once(CACHE / "release/installed", [RELEASE], build_release)
        if needs.build:
            out = CACHE / "builds" / needs.build
            once(out / "installed", [builds.commit()], partial(builds.build, needs.build, out))
        for package in needs.pip:
            if not (CACHE / "python" / package).exists():
                pip(package)
        for package in needs.conda:
            once(CACHE / f"conda/{package}.installed", [package], lambda: conda(CACHE / "conda" / package, package))
        if needs.debian:
            debian(needs.debian)


def once(stamp: Path, packages: Iterable[str], install: Callable[[], None]) -> None:
    """`stamp` is written last, so an install that was cut off runs again."""
    wanted = " ".join(packages)
    if stamp.exists() and stamp.read_text() == wanted:
        return
    stamp.parent.mkdir(parents=True, exist_ok=True)
    install()
    stamp.write_text(wanted)


def build_release() -> None:
    """vord's own earlier release, from git's history."""
    with TemporaryDirectory() as scratch:
        source = subprocess.check_output(["git", "archive", RELEASE], cwd=Path(__file__).resolve().parents[2])
        subprocess.run(["tar", "-x", "-C", scratch], input=source, check=True)
        install = ["cargo", "install", "--debug", "--locked", "--force", "--root", CACHE / "release"]
        subprocess.run([*install, "--path", scratch], check=True)


def node_version() -> tuple[int, ...]:
    if not shutil.which("node"):
        return (0,)
    version = subprocess.check_output(["node", "--version"], text=True)
    return tuple(int(part) for part in version.removeprefix("v").split("."))


def npm(prefix: Path, packages: Iterable[str]) -> None:
    env = {**os.environ, "PATH": f"{CACHE}/node/bin:{os.environ['PATH']}"}
    subprocess.run(["npm", "install", "--silent", "--prefix", prefix, *packages], check=True, env=env)


def pip(package: str) -> None:
    subprocess.run([sys.executable, "-m", "pip", "install", "-qU", "--target", CACHE / "python", package], check=True)


def conda(prefix: Path, package: str) -> None:
    subprocess.run(
        ["micromamba", "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", package], check=True
    )


def debian(packages: Iterable[str]) -> None:
    """Unpacks the packages, with the dependencies that the system lacks. A scenario lays the result over /usr.

    No package's script runs, so no service starts, and root is not needed.
    """
    stamp = CACHE / "debian/installed"
    installed = set(stamp.read_text().split()) if stamp.exists() else set()
    if installed.issuperset(packages):
        return
    root = CACHE / "debian/root"
    for folder in "bin", "sbin", "lib":
        (root / "usr" / folder).mkdir(parents=True, exist_ok=True)
        if not (root / folder).exists():
            (root / folder).symlink_to(f"usr/{folder}")
    with TemporaryDirectory() as scratch:
        for archive in download_debs(packages, Path(scratch)):
            files = subprocess.check_output(["dpkg-deb", "--fsys-tarfile", archive])
            subprocess.run(
                ["tar", "-x", "--keep-directory-symlink", "--no-same-owner", "-C", root], input=files, check=True
            )
    stamp.write_text(" ".join(sorted(installed.union(packages))))


def download_debs(packages: Iterable[str], scratch: Path) -> list[Path]:
    for folder in "lists/partial", "archives/partial":
        (scratch / folder).mkdir(parents=True)
    scratch.chmod(0o755)  # Run as root, apt downloads as another user.
    apt = [
        "apt-get",
        "-qq",
        "-o",
        f"Dir::State::Lists={scratch}/lists",
        "-o",
        f"Dir::Cache={scratch}",
        "-o",
        "Debug::NoLocking=true",
    ]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "install", "--download-only", "--no-install-recommends", *packages], check=True)
    return sorted(scratch.glob("archives/*.deb"))

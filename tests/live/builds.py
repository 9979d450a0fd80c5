"""Release builds of this checkout's last commit, made in each way that docs/install.md offers."""

import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

CHECKOUT = Path(__file__).resolve().parents[2]


def commit() -> str:
    return subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=CHECKOUT, text=True).strip()


def target_directory() -> Path:
    """One for all the builds, so that the dependencies are built once."""
    return Path(os.environ.get("CARGO_TARGET_DIR") or CHECKOUT / "target").resolve()


def run_as_user(*command: str | Path) -> None:
    """With an empty home, and in a user namespace in which it is not root."""
    env = dict(os.environ)
    env.setdefault("CARGO_HOME", str(Path.home() / ".cargo"))
    env.setdefault("RUSTUP_HOME", str(Path.home() / ".rustup"))
    env["CARGO_TARGET_DIR"] = str(target_directory())
    with TemporaryDirectory() as home:
        env["HOME"] = home
        subprocess.run(["unshare", "--map-user=1000", "--map-group=1000", *command], cwd=CHECKOUT, env=env, check=True)


def archive(out: Path) -> None:
    """What a release offers for download."""
    run_as_user("install/build-archive.sh", "--out", out)
    shutil.copy(CHECKOUT / "install/install.sh", out)


def git(out: Path) -> None:
    run_as_user("cargo", "install", "--locked", "--root", out, "--git", CHECKOUT.as_uri(), "vord")


def crate(out: Path) -> None:
    with TemporaryDirectory() as scratch:
        run_as_user("cargo", "package", "--quiet", "--locked", "--no-verify", "--target-dir", scratch)
        (packed,) = Path(scratch).glob("package/*.crate")
        run_as_user("tar", "-xzf", packed, "-C", scratch)
        run_as_user("cargo", "install", "--locked", "--root", out, "--path", Path(scratch) / packed.stem)


BUILDS: dict[str, Callable[[Path], None]] = {"archive": archive, "git": git, "crate": crate}


def build(way: str, out: Path) -> None:
    shutil.rmtree(out, ignore_errors=True)
    # In the shared directory, cargo would take another way's binaries for up to date.
    run_as_user("cargo", "clean", "--quiet", "--release", "--package", "vord")
    BUILDS[way](out)

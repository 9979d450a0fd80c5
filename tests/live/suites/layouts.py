"""Repositories that `cargo test` cannot make, since it has only git."""

import json

from agents import claude
from desk import Desk
from scene import Scene
from terminal import Terminal


def jj_workspaces(scene: Scene) -> None:
    desk = Desk(scene)
    desk.run("jj", "git", "init", "--colocate")
    desk.run("jj", "git", "init", "--no-colocate", "../api")
    for project in "shop", "api":
        desk.run("jj", "-R", f"../{project}", "workspace", "add", f"../{project}-second")
        for name in project, f"{project}-second":
            Terminal(desk.sleeper(name), desk.env, desk.home / name)
            desk.await_session(name)
    projects = {row["name"]: row["project"] for row in json.loads(desk.status("--json"))["sessions"]}
    shop = str(desk.home / "shop")
    api = str(desk.home / "api")
    assert projects == {"shop": shop, "shop-second": shop, "api": api, "api-second": api}, projects


SCENARIOS = {"jj_workspaces": (claude, jj_workspaces)}

"""Resuming the real agents, judged by what the scripted model receives."""

import json
import re
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from agents import claude, codex, kimi
from helpers import until
from model import Reply
from scene import Scene
from user import User

TIMEOUT = 40
STATE = Path.home() / ".local/state/vord"
ACCOUNTS = {
    "claude": ("CLAUDE_CONFIG_DIR", ".claude"),
    "codex": ("CODEX_HOME", ".codex"),
    "kimi": ("KIMI_CODE_HOME", ".kimi-code"),
}
# Flags for a mode that is neither the default nor Plan mode.
OTHER_MODE = {"claude": ["--permission-mode", "acceptEdits"], "codex": ["-s", "read-only"], "kimi": ["--yolo"]}
# What each agent tells the model in Plan mode, and only then.
PLANNING = {"claude": "Plan mode is active", "codex": "# Plan Mode", "kimi": "Plan mode is active"}


def exact(scene: Scene) -> None:
    user = User(scene)
    user.talk("old", "apricot")
    user.talk("new", "blueberry")
    before = user.row("old")
    assert "Heard tocirpa" in "".join(user.history("view", "old").stdout.splitlines()[-32:])
    user.resume("old")
    request = user.say("cherry")
    assert "apricot" in request and "blueberry" not in request
    user.quit()
    after = user.row("old")
    for key in "id", "conversation", "cwd":
        assert after[key] == before[key], key
    for said in "cherry", "heard tocirpa":
        found = json.loads(user.history("search", said, "--json").stdout)["sessions"]
        assert [row["name"] for row in found] == ["old"], (said, found)


def plan_and_account(scene: Scene) -> None:
    user = User(scene)
    variable, usual = ACCOUNTS[user.name]
    (scene.home / usual).rename(scene.home / "work")
    if user.agent is claude:
        (scene.home / ".claude.json").rename(scene.home / "work/.claude.json")
    shutil.copytree(scene.home / "work", scene.home / "other")
    user.env[variable] = str(scene.home / "work")
    user.start("plans", *OTHER_MODE[user.name])
    assert PLANNING[user.name] not in user.say("apricot")
    user.plan()
    scene.term.close()
    user.env[variable] = str(scene.home / "other")
    user.resume("plans")
    request = user.say("cherry")
    assert "apricot" in request and PLANNING[user.name] in request


def chooser(scene: Scene) -> None:
    user = User(scene)
    user.start("two")
    user.say("apricot")
    scene.term.submit("/clear")
    scene.term.wait_for("tocirpa", gone=True)
    time.sleep(2)
    user.say("blueberry")
    user.quit()
    row = user.row("two")
    assert row["conversation"] in user.history("resume", "two", "--print").stdout and row["earlier_conversations"]
    # As if neither hooks nor files had named the conversations.
    path = STATE / f"archive/{row['id']}.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), "about": {}}))
    asked = user.history("resume", "two")
    offered = [line.split()[0] for line in asked.stdout.splitlines()]
    assert asked.returncode == 1 and offered == [row["conversation"], *row["earlier_conversations"]], asked
    user.open("vord-history", "resume", "two", cwd=scene.home).wait_for("2 of 2")
    scene.term.press("down", "enter")
    user.settle()
    request = user.say("cherry")
    assert "apricot" in request and "blueberry" not in request


def gone(scene: Scene) -> None:
    user = User(scene)
    user.talk("old", "apricot")
    user.talk("new", "blueberry")
    _, account = ACCOUNTS[user.name]
    conversation = user.row("old")["conversation"]
    for path in list((scene.home / account).rglob(f"*{conversation}*")):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    requests = len(scene.model.requests)
    assert user.open("vord-history", "resume", "old").wait_exit() == 1
    assert "is gone" in scene.term.text().replace("\n", "") and len(scene.model.requests) == requests
    assert user.row("old")["replay_only"] and not user.row("new")["replay_only"]
    assert "Heard tocirpa" in user.history("view", "old").stdout


def denied_tool_and_prompt(scene: Scene) -> None:
    user = User(scene)
    user.start("tight", "apricot", "--disallowedTools", "WebFetch", "--model", "sonnet")
    until("the first prompt is sent", lambda: scene.model.saw("apricot"), TIMEOUT)
    time.sleep(2)
    user.quit()
    user.resume("tight")
    request = json.loads(user.say("cherry"))
    tools = [tool["name"] for tool in request["tools"]]
    assert "Bash" in tools and "WebFetch" not in tools and "sonnet" in request["model"]
    assert json.dumps(request["messages"]).count("apricot") == 1


def inherited_variables(scene: Scene) -> None:
    """Left by another Claude, the first would turn the transcript off."""
    user = User(scene)
    user.env.update(CLAUDE_CODE_CHILD_SESSION="1", VORD_SESSION="0123456789")
    user.talk("heir", "apricot")
    user.resume("heir")
    assert "tocirpa" in user.say("cherry")


def worktree(scene: Scene) -> None:
    user = User(scene)
    user.start("feat", "-w", "feat")
    user.say("apricot")
    tree = scene.project / ".claude/worktrees/feat"
    (tree / "work.txt").write_text("kept")
    scene.term.submit("/exit")
    scene.term.wait_for("Keep worktree")
    scene.term.press("enter")
    scene.term.wait_exit()
    user.resume("feat")
    scene.model.script(Reply(tools=[("Bash", {"command": "pwd"})]), Reply("Looked."))
    scene.term.submit("cherry")
    scene.term.wait_for("Looked")
    assert f'"content": "{tree}"' in scene.model.request_for("cherry")
    scene.term.close()
    shutil.rmtree(tree)
    refused = user.history("resume", "feat")
    assert refused.returncode == 1 and f"{tree} is gone" in refused.stderr, refused


def narrowed_sandbox(scene: Scene, args: list[str]) -> None:
    """Launched with full access, and narrowed after the last turn."""
    user = User(scene)
    profile = 'sandbox_mode = "danger-full-access"\napproval_policy = "never"\n'
    (scene.home / ".codex/free.config.toml").write_text(profile)
    user.start("narrow", *args)
    assert "`sandbox_mode` is `danger-full-access`" in user.say("apricot")
    scene.term.submit("/permissions")
    scene.term.wait_for(r"1\. ")
    scene.term.press("1")
    time.sleep(2)
    user.quit()
    user.resume("narrow")
    assert re.findall(r"`sandbox_mode` is `([\w-]+)`", user.say("cherry"))[-1] in ("read-only", "workspace-write")


def moved_by_flag(scene: Scene) -> None:
    user = User(scene)
    (scene.home / "link").symlink_to(scene.project)
    user.open("vord-wrap", "--name", "moved", "codex", "-C", "link", cwd=scene.home)
    user.settle()
    user.say("apricot")
    user.quit()
    user.resume("moved")
    request = user.say("cherry")
    assert "apricot" in request and Path(re.findall("<cwd>(.*?)</cwd>", request)[-1]).resolve() == scene.project


def restore(scene: Scene) -> None:
    user = User(scene)

    def tmux(*args: str) -> str:
        return subprocess.check_output(["tmux", "-L", "rig", *args], env=user.env, cwd=scene.project, text=True)

    def shows_composer(window: int) -> bool:
        return bool(re.search(claude.COMPOSER, tmux("capture-pane", "-p", "-t", f":{window}")))

    def say(window: int, prompt: str) -> str:
        until(f"window {window} shows a composer", lambda: shows_composer(window), TIMEOUT)
        time.sleep(1.5)
        tmux("send-keys", "-t", f":{window}", prompt)
        time.sleep(0.7)
        tmux("send-keys", "-t", f":{window}", "Enter")
        until(f"the model gets {prompt}", lambda: scene.model.saw(prompt), TIMEOUT)
        time.sleep(1.5)
        return scene.model.request_for(prompt)

    fruits = ["apricot", "blueberry", "cherry"]
    tmux("new-session", "-d", "-x", "100", "-y", "32", "sh")
    for window, fruit in enumerate(fruits, 1):
        tmux("new-window", "vord-wrap", "claude")
        scene.model.script(Reply(f"One {fruit}.", when=fruit))
        say(window, fruit)
    tmux("kill-server")
    until("all three have ended", lambda: user.history().stdout.count("interrupted") == 3, TIMEOUT)
    tmux("new-session", "-d", "-x", "100", "-y", "32", "-c", str(scene.home), "sh")
    tmux("send-keys", "vord-history restore --all", "Enter")
    until("three windows open", lambda: len(tmux("list-windows").splitlines()) == 4, TIMEOUT)
    for window, fruit in enumerate(fruits, 1):
        request = say(window, f"second helping {window}")
        # The notes on peers quote the others' prompts, so the answers tell the conversations apart.
        messages = json.loads(request)["messages"]
        answers = json.dumps([message for message in messages if message["role"] == "assistant"])
        heard = [other for other in fruits if other in answers]
        assert heard == [fruit], f"window {window} went on with {heard}"
        assert tmux("display", "-p", "-t", f":{window}", "#{pane_current_path}").strip() == str(scene.project)
    again = user.history("restore", "--all")
    assert "nothing to restore" in again.stderr, again
    tmux("kill-server")


def export(scene: Scene) -> None:
    user = User(scene)
    user.start("film")
    scene.term.resize(90, 28)
    user.say("apricot")
    user.quit()
    (scene.home / "film.cast").write_text(user.history("export", "film").stdout)
    player = user.open(sys.executable, "-m", "asciinema", "play", "--speed", "3", str(scene.home / "film.cast"))
    player.wait_for("Heard tocirpa")
    assert player.wait_exit() == 0


SCENARIOS = {
    **{
        f"{script.__name__}_{agent.NAME}": (agent, script)
        for agent in (claude, codex, kimi)
        for script in (exact, plan_and_account, chooser, gone)
    },
    "denied_tool_and_prompt": (claude, denied_tool_and_prompt),
    "inherited_variables": (claude, inherited_variables),
    "worktree": (claude, worktree),
    "narrowed_flag": (codex, partial(narrowed_sandbox, args=["-s", "danger-full-access", "-a", "never"])),
    "narrowed_profile": (codex, partial(narrowed_sandbox, args=["-p", "free"])),
    "narrowed_override": (codex, partial(narrowed_sandbox, args=["-c", 'default_permissions=":danger-full-access"'])),
    "moved_by_flag": (codex, moved_by_flag),
    "restore": (claude, restore),
    "export": (claude, export),
}

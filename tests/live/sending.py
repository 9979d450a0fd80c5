"""What the suites that type share: a wrapped agent named `me`, the commands, and what the model was sent."""

import json
import os
import subprocess
import time
from collections.abc import Callable

from agents import claude, codex, kimi
from helpers import Json, until
from model import Reply
from scene import Scene
from terminal import Terminal

OLD_VERSIONS = {claude: "2.1.220", codex: "0.145.0", kimi: "0.38.0"}
HOOK_REVIEW = "Hooks need review"
REFUSED = 3


def use_old(scene: Scene) -> None:
    os.environ["PATH"] = f"/mnt/cache/old/node_modules/.bin:{os.environ['PATH']}"
    assert OLD_VERSIONS[scene.agent] in subprocess.check_output([scene.agent.NAME, "--version"], text=True)


def start(scene: Scene, *args: str, cols: int = 100, rows: int = 32, **options: object) -> None:
    """Returns as soon as the session is listed."""
    scene.stop_sampling()
    env = {**os.environ, **scene.agent.prepare(scene, **options)}
    scene.term = Terminal(["vord-wrap", "--name", "me", scene.agent.NAME, *args], env, scene.project, cols, rows)
    until("it is listed", lambda: status("--json", "--session", "me").returncode == 0, 20)


def launch(scene: Scene, *args: str, **options: object) -> Terminal:
    """Like `start`, but for Codex it returns once its hooks are trusted."""
    start(scene, *args, **options)
    if scene.agent is codex:
        scene.term.wait_for(HOOK_REVIEW)
        time.sleep(0.5)
        scene.term.press("down", "enter")
        wait_for_state("ready")
    return scene.term


def status(*words: str, stdin: str | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["vord-status", *words], input=stdin or "", capture_output=True, text=True, check=False)


def session() -> Json:
    return json.loads(status("--json", "--all", "--session", "me").stdout)["sessions"][0]


def peek() -> Json:
    return json.loads(status("peek", "me", "--json").stdout)


def wait_for_state(*states: str, timeout: float = 40) -> None:
    until(f"it is {states}", lambda: session()["raw_state"] in states, timeout)


def send(scene: Scene, text: str, *flags: str, code: int = 0, says: str = "") -> None:
    """Fails the scenario unless the command ends as expected."""
    done = status("send", "me", *flags, "-", stdin=text)
    fault = f"send {flags} {text[:40]!r} exits {done.returncode}: {done.stderr}\n{scene.term.text()}"
    assert done.returncode == code and says in done.stderr, fault


def user_texts(request: Json) -> list[str]:
    """The text parts of the user's messages in one request to the model."""
    texts = []
    for message in request.get("messages") or request.get("input") or []:
        if message.get("role") == "user":
            content = message["content"]
            texts += [content] if isinstance(content, str) else [part.get("text", "") for part in content]
    return texts


def received(scene: Scene, mark: str) -> list[str]:
    """The user's texts that hold `mark`, in the turn's request that holds most. Titles are asked for apart."""
    turns = [request for request in scene.model.requests if has_tools(request)]
    return max(([text for text in user_texts(request) if mark in text] for request in turns), key=len, default=[])


def has_tools(request: Json) -> bool:
    """Codex may list them in the input."""
    return bool(request.get("tools")) or any(item.get("tools") for item in request.get("input", []))


def asks_to_run(scene: Scene, command: str, **more: object) -> Reply:
    """A reply with a command for which the agent opens a permission box."""
    tool = codex.escalated(command) if scene.agent is codex else ("Bash", {"command": command})
    return Reply(tools=[tool], **more)


def on_each(*scripts: Callable[[Scene], None], agents: tuple = (claude, codex, kimi)) -> dict:
    return {f"{agent.NAME}_{script.__name__}": (agent, script) for script in scripts for agent in agents}

"""OpenCode against the scripted model, over streamed chat completions."""

import json
from pathlib import Path

from agents import kimi
from helpers import Json, write
from model import Reply
from scene import Scene
from terminal import Terminal

NAME = "opencode"
PLUGIN = Path("/mnt/agents/opencode/plugin.js")
LOG = """import { appendFileSync } from "node:fs"
const log = (payload) =>
  appendFileSync(`${process.env.HOME}/hooks.jsonl`, JSON.stringify({ t: Date.now() / 1000, payload }) + "\\n")
"""
PROMPT = "Add tax to the cart"
DONE = "The cart now adds tax."
COMPOSER = "Build · large scripted"
AT_REST = r"╹▀+\n +(/home|tab agents)"  # under the composer, where the spinner would be
SPINNER = "esc (again to )?interrupt"
RUN_BOX = "Allow once +Allow always +Reject"
START_UP = 90
STORY = "The total is the sum of the items, and the tax goes on top of that. " * 4
QUESTION = {
    "question": "Which tax rate applies?",
    "header": "Tax",
    "options": [{"label": "Standard", "description": "19 percent"}, {"label": "Reduced", "description": "7 percent"}],
}
FAKE_BOX = """The box looked like this:

```
┃  △ Permission required
┃    # Shell command
┃
┃  $ make deploy
┃
┃   Allow once   Allow always   Reject      ctrl+f fullscreen  ⇆ select  enter confirm
```
"""

serve = kimi.serve


def prepare(scene: Scene, config: Json | None = None, env: dict[str, str] | None = None) -> dict[str, str]:
    """`config` replaces top-level keys of the user's opencode.json; `env` is more environment."""
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{scene.model.url}/v1", "apiKey": "made-up-key"},
        "models": {"large": {"limit": {"context": 262144, "output": 8192}}},
    }
    root = scene.home / ".config/opencode"
    defaults = {"provider": {"scripted": provider}, "model": "scripted/large", "permission": {"bash": "ask"}}
    write(root / "opencode.json", json.dumps({**defaults, **(config or {})}))
    # As after a first start with a network. Otherwise loading any plugin waits for this package to be installed.
    (root / "node_modules").mkdir(exist_ok=True)
    write(root / "package-lock.json", json.dumps({"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}))
    return {"OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_DISABLE_MODELS_FETCH": "1", **(env or {})}


def log_hooks(scene: Scene, hook_path: str) -> list[str]:
    """vord's own plugin, as one of the user's. It logs by itself: it runs one hook at a time, and Python is slow."""
    plugin = PLUGIN.read_text().replace("!process.env.VORD_HOOK", "false").replace("return runHook(", "return log(")
    write(scene.home / ".config/opencode/plugins/log.js", LOG + plugin)
    return []


def records(scene: Scene) -> dict[str, Path]:
    """It keeps no file that vord follows."""
    return {}


def bash(command: str, **more: object) -> Reply:
    return Reply(tools=[("bash", {"command": command})], **more)


def error(
    status: int,
    kind: str,
    message: str,
    headers: dict[str, str] | None = None,
    think: float = 4,
    repeat: bool = True,
    **rest: object,
) -> Reply:
    body = {"error": {"type": kind, "message": message}, **rest}
    return Reply(status=status, body=body, headers=headers or {}, think=think, repeat=repeat)


def see(scene: Scene, pattern: str, truth: str, hold: float = 2, **more: float) -> None:
    scene.term.wait_for(pattern)
    scene.truth(truth, hold, **more)


def ready(scene: Scene, *args: str, hold: float = 3, **options: object) -> Terminal:
    scene.start(*args, **options).wait_for(COMPOSER, START_UP)
    scene.truth("ready", hold)
    return scene.term


def ask(scene: Scene, *replies: Reply, args: tuple[str, ...] = (), **options: object) -> Terminal:
    """Start the agent and send the prompt that `replies` answer."""
    term = ready(scene, *args, **options)
    scene.model.script(*replies)
    term.submit(PROMPT)
    return term


def working(scene: Scene, hold: float = 2) -> None:
    see(scene, SPINNER, "working", hold)


def ended(scene: Scene, pattern: str = DONE, truth: str = "finished") -> None:
    scene.term.wait_for(pattern)
    see(scene, AT_REST, truth, 7)


def answer(scene: Scene, box: str, truth: str, *keys: str) -> None:
    see(scene, box, truth, 3)
    scene.term.press(*keys)
    scene.term.wait_for(box, gone=True)


def interrupt(scene: Scene) -> None:
    """The first Esc only arms the second."""
    scene.term.press("esc")
    scene.term.wait_for("esc again")
    scene.term.press("esc")


def exited(scene: Scene, truth: str = "exited") -> None:
    scene.term.wait_exit()
    scene.truth(truth)

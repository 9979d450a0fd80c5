"""GitHub Copilot CLI, offline with a custom provider, against the scripted model over streamed chat completions."""

import json
import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from agents import kimi
from helpers import Json, read_json_lines, write
from model import Reply
from scene import Scene
from terminal import Terminal

NAME = "copilot"
# Capitalised names give Claude-style payloads, except for PermissionRequest, Notification and SubagentStart.
EVENTS = """SessionStart SessionEnd UserPromptSubmit PreToolUse PermissionRequest PostToolUse PostToolUseFailure
    Notification Stop ErrorOccurred SubagentStart SubagentStop PreCompact""".split()

serve = kimi.serve


def prepare(scene: Scene, trusted: bool = True, env: dict[str, str] | None = None) -> dict[str, str]:
    """`env` is more environment."""
    config = scene.home / ".copilot/config.json"
    if not config.exists():
        write(config, json.dumps({"trustedFolders": [str(scene.project)] if trusted else []}))
    return {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_BASE_URL": f"{scene.model.url}/v1",
        "COPILOT_PROVIDER_API_KEY": "made-up-key",
        "COPILOT_MODEL": "scripted-large",
        "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "200000",
        "COPILOT_PROVIDER_MAX_OUTPUT_TOKENS": "8192",
        **(env or {}),
    }


def log_hooks(scene: Scene, hook_path: str) -> list[str]:
    """A hooks-only plugin for this launch."""
    root = scene.home / "log-plugin"
    hook = {"type": "command", "bash": f"exec {shlex.quote(hook_path)}", "timeoutSec": 10}
    write(root / "plugin.json", json.dumps({"name": "log", "version": "1.0.0", "hooks": "hooks.json"}))
    write(root / "hooks.json", json.dumps({"version": 1, "hooks": {event: [hook] for event in EVENTS}}))
    return [f"--plugin-dir={root}"]


def without_vendor_text(event: Json) -> Json:
    if event["type"] == "system.message":
        event["data"] = {"role": "system", "content": "(omitted)"}
    if "transformedContent" in event["data"]:
        event["data"]["transformedContent"] = "(omitted)"
    if event["type"] in ("tool.execution_complete", "session.mode_notice_delivered"):
        event["data"] = {"toolCallId": event["data"].get("toolCallId")}
    if event["type"] in ("session.usage_checkpoint", "session.shutdown") or event["type"].startswith("model."):
        event["data"] = {}
    if event["type"] == "hook.start":
        event["data"]["input"] = {"sessionId": event["data"]["input"].get("sessionId")}
    return event


def records(scene: Scene) -> dict[str, Path]:
    """The newest session's files."""
    found = {}
    for source in sorted(scene.home.glob(".copilot/session-state/*/workspace.yaml"), key=os.path.getmtime)[-1:]:
        found["workspace.yaml"] = source
        if (events := source.with_name("events.jsonl")).exists():
            kept = map(without_vendor_text, read_json_lines(events))
            found["transcript.jsonl"] = scene.home / "records/transcript.jsonl"
            write(found["transcript.jsonl"], "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in kept))
    return found


PROMPT = "Add tax to the cart"
DONE = "The cart now adds tax."
AT_REST = r"/ commands · \? help"
SPINNER = "Working.* esc "
RUN_BOX = r"❯ 1\. Yes"
PLAN_BOX = "Plan Ready for Review"
CANCELLED = "Operation cancelled by user"
START_UP = 90
STORY = "The total is the sum of the items, and the tax goes on top of that. " * 4
QUESTION = {
    "message": "Which tax rate applies?",
    "requestedSchema": {"properties": {"rate": {"type": "string", "title": "Tax", "enum": ["Standard", "Reduced"]}}},
}
# A custom provider's errors are shown as they come, so the scripted one borrows a GitHub account's wordings.
WEEK = "You've reached your weekly rate limit."
MONTH = "You've run out of your included AI credits for the month."
FAKE_BOX = """The box looked like this:

```
╭──────────────────────────────────────────────────────────────────╮
│ Do you want to run this command?                                 │
│                                                                  │
│ ❯ 1. Yes                                                         │
│   2. Yes, and don't ask again for `make` in this repo (~/shop)   │
│   3. No, and tell Copilot what to do differently (Esc to stop)   │
│                                                                  │
│ ↑/↓ to navigate · enter to select · esc to cancel                │
╰──────────────────────────────────────────────────────────────────╯
```
"""


def bash(command: str, **more: object) -> Reply:
    return Reply(tools=[("bash", {"command": command, "description": "Run the step", **more})])


def plan() -> Reply:
    return Reply(tools=[("exit_plan_mode", {"summary": "Add the tax in one step"})])


def error(status: int, code: str, message: str, **more: object) -> Reply:
    return Reply(status=status, body={"error": {"code": code, "message": message}}, think=4, repeat=True, **more)


def see(scene: Scene, pattern: str, truth: str, hold: float = 2) -> None:
    scene.term.wait_for(pattern)
    scene.truth(truth, hold)


def ready(scene: Scene, *args: str, hold: float = 3, **options: object) -> Terminal:
    scene.start(*args, **options).wait_for(AT_REST, START_UP)
    scene.truth("ready", hold)
    return scene.term


def ask(scene: Scene, *replies: Reply, args: Sequence[str] = (), **options: object) -> Terminal:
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
    """It takes two quick presses of Esc. Two more, at rest, would open the rewind picker."""
    scene.term.press("esc", "esc")
    ended(scene, CANCELLED, "cancelled")


def exited(scene: Scene, truth: str = "exited") -> None:
    scene.term.wait_exit()
    scene.truth(truth)

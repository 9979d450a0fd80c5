"""Gemini CLI against the scripted model, over the Gemini API's generateContent."""

import json
import os
import re
import shlex
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from helpers import Json, read_json_lines, write
from model import Model, Reply
from scene import Scene
from terminal import Terminal

NAME = "gemini"
EVENTS = "SessionStart BeforeAgent AfterAgent BeforeTool AfterTool Notification".split()
SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "model": {"name": "gemini-2.5-pro"},  # a fixed model, so that no routing request comes first
}


def serve(model: Model, handler: BaseHTTPRequestHandler, request: Json) -> None:
    streamed = ":streamGenerateContent" in handler.path
    reply = model.take(request) if streamed and request.get("tools") else Reply("Cart work")
    time.sleep(reply.think)
    failed = reply.status != 200
    handler.send_response(reply.status)
    handler.send_header("content-type", "text/event-stream" if streamed and not failed else "application/json")
    handler.end_headers()
    if failed:
        handler.wfile.write(json.dumps(reply.body).encode())
        return

    def send(parts: list[Json], **rest: object) -> None:
        usage = {"promptTokenCount": 1200, "candidatesTokenCount": 40, "totalTokenCount": 1240}
        candidate = {"content": {"role": "model", "parts": parts}, **rest}
        chunk = json.dumps({"candidates": [candidate], "usageMetadata": usage, "totalTokens": 1200})
        handler.wfile.write((f"data: {chunk}\n\n" if streamed else chunk).encode())

    if not streamed:
        send([{"text": reply.text}], finishReason="STOP")
        return
    pieces = [reply.text[at : at + 16] for at in range(0, len(reply.text), 16)]
    for piece in pieces:
        send([{"text": piece}])
        time.sleep(reply.stream / len(pieces))
    calls = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in reply.tools]
    send(calls or [{"text": ""}], finishReason="STOP")


def prepare(
    scene: Scene, trusted: bool = True, settings: Json | None = None, env: dict[str, str] | None = None
) -> dict[str, str]:
    """`settings` replaces top-level keys of the user's settings.json; `env` is more environment."""
    write(scene.home / ".gemini/settings.json", json.dumps({**SETTINGS, **(settings or {})}))
    if trusted:
        write(scene.home / ".gemini/trustedFolders.json", json.dumps({str(scene.project): "TRUST_FOLDER"}))
    return {"GEMINI_API_KEY": "made-up-key", "GOOGLE_GEMINI_BASE_URL": scene.model.url, **(env or {})}


def log_hooks(scene: Scene, hook_path: str) -> list[str]:
    """No flag adds hooks, so place a hooks-only extension; settings.json stays the user's."""
    root = scene.home / ".gemini/extensions/log"
    hook = {"type": "command", "name": "log", "command": f"exec {shlex.quote(hook_path)}", "timeout": 10000}
    write(root / "gemini-extension.json", json.dumps({"name": "log", "version": "1.0.0"}))
    write(root / "hooks/hooks.json", json.dumps({"hooks": {event: [{"hooks": [hook]}] for event in EVENTS}}))
    threading.Thread(target=keep_sessions, args=(scene,), daemon=True).start()
    return []


def keep_sessions(scene: Scene) -> None:
    """Gemini deletes on exit a session that never got an answer; a second link keeps the file for the record."""
    (scene.home / "kept").mkdir(exist_ok=True)
    while True:
        with suppress(FileNotFoundError):
            for source in scene.home.glob(".gemini/tmp/*/chats/session-*.jsonl"):
                (scene.home / "kept/.new").unlink(missing_ok=True)
                os.link(source, scene.home / "kept/.new")
                os.replace(scene.home / "kept/.new", scene.home / "kept" / source.name)
        time.sleep(0.2)


def without_vendor_text(value: object) -> object:
    if isinstance(value, dict):
        if value.get("status") == "scheduled":  # a call's first record quotes the tool's description for the model
            value = {**value, "description": "(omitted)"}
        return {key: without_vendor_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return [without_vendor_text(item) for item in value]
    return "<session_context>(omitted)</session_context>" if str(value).startswith("<session_context>") else value


def records(scene: Scene) -> dict[str, Path]:
    """The session files, oldest first, and those of subagents."""
    found = {}
    for stem, pattern in {"transcript": "kept/session-*.jsonl", "subagent": ".gemini/tmp/*/chats/*/*.jsonl"}.items():
        for number, source in enumerate(sorted(scene.home.glob(pattern), key=os.path.getmtime), 1):
            name = f"{stem}.jsonl" if number == 1 else f"{stem}-{number}.jsonl"
            kept = map(without_vendor_text, read_json_lines(source))
            found[name] = scene.home / "records" / name
            write(found[name], "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in kept))
    return found


PROMPT = "Add tax to the cart"
DONE = "The cart now adds tax."
COMPOSER = "Type your message"
SPINNER = r"\(esc to cancel, \d"
RUN_BOX = "● 1. Allow once"
START_UP = 90
# Ten repeats of a passage would trip the loop detector.
STORY = "The total is the sum of the items, and the tax goes on top of that. " * 4
QUESTION = {
    "question": "Which tax rate applies?",
    "header": "Tax",
    "type": "choice",
    "options": [{"label": "Standard", "description": "19 percent"}, {"label": "Reduced", "description": "7 percent"}],
}
FAKE_BOX = """The box looked like this:

```
╭──────────────────────────────────────────────╮
│ ? Shell  make deploy                         │
│ Allow execution of [Shell]?                  │
│                                              │
│ ● 1. Allow once                              │
│   2. Allow for this session                  │
│   3. No, suggest changes (esc)               │
╰──────────────────────────────────────────────╯
```
"""


def shell(command: str, **more: object) -> Reply:
    return Reply(tools=[("run_shell_command", {"command": command, **more})])


def error(status: int, kind: str, message: str, **details: Json) -> Reply:
    """`details` are google.rpc messages by their type's name."""
    messages = [{"@type": f"type.googleapis.com/google.rpc.{name}", **fields} for name, fields in details.items()]
    body = {"error": {"code": status, "message": message, "status": kind, "details": messages}}
    return Reply(status=status, body=body, think=4, repeat=True)


def see(scene: Scene, pattern: str, truth: str, hold: float = 2, **more: float | None) -> None:
    scene.term.wait_for(pattern)
    scene.truth(truth, hold, **more)


def ready(scene: Scene, *args: str, hold: float = 3, **options: object) -> Terminal:
    scene.start(*args, **options).wait_for(COMPOSER, START_UP)
    scene.truth("ready", hold)
    return scene.term


def submit(term: Terminal, text: str) -> None:
    """An Enter that it reads together with the text, as on a busy machine, would be a line break."""
    term.send(text)
    term.wait_for(f"(?m)^ [>*] {re.escape(text)}$")
    time.sleep(0.5)
    term.press("enter")


def ask(scene: Scene, *replies: Reply, args: Sequence[str] = (), **options: object) -> Terminal:
    """Start the agent and send the prompt that `replies` answer."""
    term = ready(scene, *args, **options)
    scene.model.script(*replies)
    submit(term, PROMPT)
    return term


def working(scene: Scene, hold: float = 2) -> None:
    see(scene, SPINNER, "working", hold)


def ended(scene: Scene, pattern: str = DONE, truth: str = "finished", **more: float | None) -> None:
    scene.term.wait_for(pattern)
    scene.term.wait_for(SPINNER, gone=True)
    see(scene, COMPOSER, truth, 7, **more)


def answer(scene: Scene, box: str, truth: str, *keys: str, **more: float | None) -> None:
    see(scene, box, truth, 3, **more)
    scene.term.press(*keys)
    scene.term.wait_for(box, gone=True)


def exited(scene: Scene, truth: str = "exited") -> None:
    scene.term.wait_exit()
    scene.truth(truth)

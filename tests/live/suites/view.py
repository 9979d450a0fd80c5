"""The live view in real tmux, on the real agents. Each run leaves what the user saw in screens.txt."""

import json
import re
import time
from collections.abc import Callable

from agents import claude, codex
from desk import Desk
from helpers import until
from model import Reply
from scene import Scene
from workspace import HOOK_REVIEW, Workspace

TIMEOUT_SECONDS = 420
# The view takes an answer once a box has been on show for half a second.
READING_SECONDS = 0.8
REASON = "use the staging database"
# Its lines begin with keys of the view.
REPLY = "yes, and then:\nquit the old worker\nx-ray the 合計"
SESSIONS = {"build": "claude", "deploy": "codex", "prices": "kimi", "coin": "claude", "notes": "kimi"}


def busy(when: str) -> Reply:
    """Keeps a session at work, so that it does not wait again."""
    return Reply("Done.", think=400, when=when)


def asks(*questions: tuple[str, bool], multiple: str) -> Reply:
    options = [{"label": label, "description": f"Prices in {label}"} for label in ("Euro", "Dollar", "Yen")]
    asked = [{"question": text, "header": text[:8], "options": options, multiple: many} for text, many in questions]
    return Reply(tools=[("AskUserQuestion", {"questions": asked})])


def open_session(work: Workspace, name: str, agent: str) -> None:
    def is_ready() -> bool:
        if HOOK_REVIEW in work.text(name):
            time.sleep(1)
            work.press(name, "Down", "Enter")
        return any(row["name"] == name and row["state"] == "ready" for row in work.sessions())

    work.open_window(name, f"vord-wrap --name {name} {agent}")
    if agent == "codex":
        work.wait_for(name, HOOK_REVIEW, 60)
    until(f"{name} is ready", is_ready, 60)


def make_five_wait(work: Workspace) -> None:
    """Two permissions, two question boxes and a finished turn."""
    first = {
        "build": Reply(tools=[("Bash", {"command": "touch built"})]),
        "deploy": Reply(tools=[codex.escalated("touch deployed")]),
        "prices": asks(("Which are taken?", True), ("Which is shown?", False), multiple="multi_select"),
        "coin": asks(("Which currency?", False), multiple="multiSelect"),
        "notes": Reply("The notes are written. Shall I go on?"),
    }
    for name, agent in SESSIONS.items():
        open_session(work, name, agent)
        prompt = f"Begin task {name}"
        work.script(agent, first[name], busy(prompt), when=prompt)
        said = work.shell(f"vord-status send {name} '{prompt}'")
        assert not said, f"{said}{work.text(name)}"
        until(f"{name} waits", lambda name=name: work.state(name).startswith(("needs_you", "done")), 60)


def last_result(work: Workspace, name: str) -> str:
    """The last tool result that the session's model was sent."""
    requests = [it for it in work.models[SESSIONS[name]].requests if f"Begin task {name}" in json.dumps(it)]
    messages = [json.dumps(message) for request in requests for message in request.get("messages", [])]
    results = [text for text in messages if re.search('tool_result|"role": "tool"', text)]
    return results[-1] if results else ""


def clear_five(scene: Scene, columns: int, open_view: Callable[[Workspace], None]) -> None:
    """No key moves the cursor: it comes to each session by itself."""
    work = Workspace(scene, cols=columns, rows=26)
    term = work.term

    def see(pattern: str) -> None:
        term.wait_for(pattern)
        time.sleep(READING_SECONDS)
        work.log.append(term.text())

    def has_got(agent: str, text: str) -> None:
        until(f"the model has {text!r}", lambda: work.models[agent].saw(json.dumps(text, ensure_ascii=False)[1:-1]))

    try:
        make_five_wait(work)
        open_view(work)
        see(r"(?s)5 need you.*permission: build.*touch built")
        term.send("y")
        see(r"(?s)permission: deploy.*touch deployed")
        term.send("t")
        term.send(REASON)
        see(REASON)
        term.send("\r")
        see(r"(?s)question: prices.*Which are taken")
        for key, then in ("1", r"\[x\] Euro"), ("3", r"\[x\] Yen"), ("\r", "2/2 Which is"), ("2", "Enter sends"):
            term.send(key)
            see(then)
        term.send("\r")
        see(r"(?s)question: coin.*Which currency")
        term.send("3")
        see(r"(?s)done: notes.*Shall I")
        term.send("r")
        term.wait_for("Reply to notes")
        term.send("\x1b[200~" + REPLY.replace("\n", "\r") + "\x1b[201~")
        see("3 lines")
        term.send("\r")
        see("nobody needs you")

        until("the approved command has run", (work.project / "built").exists)
        has_got("codex", REASON)
        has_got("kimi", REPLY)
        scene.expect(not (work.project / "deployed").exists(), "the refused command ran")
        for name, wanted in ("prices", ["Euro", "Yen", "Dollar"]), ("coin", ["Yen"]):
            result = last_result(work, name)
            scene.expect(re.findall("Euro|Dollar|Yen", result) == wanted, f"{name} was answered with {result}")

        term.send("/deploy\r")
        see("working: deploy")
        term.send("x")
        see("deploy: stopped")
        scene.expect(work.state("deploy") == "idle/cancelled", f"after x it is {work.state('deploy')}")
    finally:
        scene.output("screens.txt").write_text("\n".join([*work.log, term.text()]))


def five_at_80(scene: Scene) -> None:
    """In the snippet's popup."""
    clear_five(scene, 80, lambda work: work.term.send("\x02G"))


def five_at_40(scene: Scene) -> None:
    """In a window, since a popup's frame takes two columns."""
    clear_five(scene, 40, lambda work: work.submit("sh", "vord-status --watch"))


def popup(scene: Scene) -> None:
    """It takes the snippet's options and an awkward path, and closes after a jump."""
    desk = Desk(scene)
    term = desk.attach("set -g @vord_options '--symbols ascii'\nset -g @vord_view_key V")
    desk.declare("two", "blocked", "Which?")
    term.wait_for(r"\?1 \.2 END")
    term.send("\x02V")
    term.wait_for(r">\? .*question.* two > Which\?")
    term.press("enter")
    term.wait_for(r"2:two\*")
    term.wait_for("1 needs you", gone=True)


SCENARIOS = {script.__name__: (claude, script) for script in (five_at_80, five_at_40, popup)}

"""`peek` and `answer` on each real agent, judged by what the scripted model received and by which commands ran."""

import json
import re
import statistics
import time
from pathlib import Path

from agents import claude, codex, kimi
from answering import (
    ARRIVED_REASON,
    NARROW,
    REASON,
    TASKS,
    answer,
    number_of,
    open_box,
    provoke,
    ran,
    reaches_model,
    refused,
)
from helpers import until, write
from model import Reply
from scene import Scene
from sending import (
    REFUSED,
    asks_to_run,
    launch,
    on_each,
    peek,
    start,
    status,
    use_old,
    wait_for_state,
)

DEPOT = str(Path(__file__).parents[1] / "depot_server.py")


def permission(scene: Scene, **options: object) -> None:
    """Once, refused, refused with words, and by number."""
    launch(scene, **options)
    wait_for_state("ready")
    answer(scene, "yes", code=REFUSED, says="no box is open")
    provoke(scene, asks_to_run(scene, "touch once"))
    box = open_box(scene, "permission", "touch once")
    labels = [option["label"] for option in box["options"]]
    whole = {
        claude: "Yes, and always allow access to .* from this project",
        codex: r"No, and tell Codex what to do differently \(esc\)",
        kimi: "Reject with feedback",
    }
    scene.expect(any(re.fullmatch(whole[scene.agent], label) for label in labels), f"the labels are {labels}")
    refused(
        scene,
        ("9", "no option 9"),
        ("1,2", "one option"),
        ("yes", "yes", "1 choice"),
        ("yes", "--text", "please", "only a refusal"),
        ("--text", "please", "no free answer"),
    )
    answer(scene, "yes", "--box", str(box["id"]))
    until("it has run", lambda: ran(scene, "once"))

    # The same command asks again, so the approval was for once.
    provoke(scene, asks_to_run(scene, "touch once"))
    (scene.project / "once").unlink()
    open_box(scene, "permission", "touch once")
    answer(scene, "no")

    provoke(scene, asks_to_run(scene, "touch reasoned"))
    open_box(scene, "permission", "touch reasoned")
    answer(scene, "no", "--text", REASON)
    reaches_model(scene, ARRIVED_REASON)

    provoke(scene, asks_to_run(scene, "touch numbered"))
    box = open_box(scene, "permission", "touch numbered")
    answer(scene, number_of(box, "Approve" if scene.agent is kimi else "Yes"))
    until("it has run", lambda: ran(scene, "numbered"))
    scene.expect(not any(ran(scene, name) for name in ("once", "reasoned", "ran")), "a refused command ran")
    has_no_draft()


def narrow(scene: Scene) -> None:
    permission(scene, **NARROW)


def old(scene: Scene) -> None:
    use_old(scene)
    permission(scene)


def tall(scene: Scene) -> None:
    """A command, an edit and a reason that are each larger than the screen."""
    launch(scene, **NARROW)
    command = "\n".join(f"touch tall-{number} # 1. No" for number in range(60))
    provoke(scene, asks_to_run(scene, command))
    open_box(scene, "permission", command)
    answer(scene, "yes")
    until("it has run", lambda: ran(scene, "tall-59"))

    path = scene.home / "notes.md"
    lines = [f"Note number {number}." for number in range(60)]
    if scene.agent is codex:
        added = "".join(f"+{line}\n" for line in lines)
        edit = "apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch"
    else:
        edit = "Write", {"file_path" if scene.agent is claude else "path": str(path), "content": "\n".join(lines)}
    provoke(scene, Reply(tools=[edit]))
    open_box(scene, "permission", str(path), *lines)
    reason = " ".join(f"word{number}" for number in range(11_000))
    answer(scene, "no", "--text", reason)
    if scene.agent is kimi:
        # It gives its model the start of a long line, and a file that holds the whole.
        reaches_model(scene, reason[:1500])
        saved = next(scene.home.glob(".kimi-code/sessions/**/tool-results/*"))
        scene.expect(reason in saved.read_text(), "Kimi did not get the whole reason")
    else:
        reaches_model(scene, reason)
    scene.expect(not path.exists(), "the edit was made")


def has_result(scene: Scene) -> bool:
    """Kimi takes no question from a server, so the tool returns at once."""
    messages = scene.model.requests[-1].get("messages", [])
    return any(message["role"] == "tool" and "answered" in json.dumps(message) for message in messages)


def tool(scene: Scene) -> None:
    """A call to a tool of an MCP server, which asks something itself once it runs."""
    servers = json.dumps({"mcpServers": {"depot": {"command": DEPOT}}})
    name = "mcp__depot__ship"
    if scene.agent is claude:
        launch(scene, f"--mcp-config={servers}")
    elif scene.agent is codex:
        launch(scene, settings=f'mcp_servers.depot.command = "{DEPOT}"')
        name = "mcp__depot.ship"
    else:
        write(scene.home / ".kimi-code/mcp.json", servers)
        launch(scene)
    provoke(scene)
    call = Reply(tools=[(name, {"parcel": "P-17", "to": {"town": "Graz"}})])
    provoke(scene, call)
    open_box(scene, "permission", "ship", "P-17", "Graz")
    answer(scene, "no")
    provoke(scene, call)
    open_box(scene, "permission", "ship", "P-17", "Graz")
    answer(scene, "yes")
    until("the tool has run", lambda: "Ship the parcel now?" in scene.term.text() or has_result(scene))


def stale(scene: Scene) -> None:
    """Three boxes in a row read the same. The user answers the first, and vord the second."""
    term = launch(scene)
    command = "echo ran | tee -a log"
    provoke(scene, *[asks_to_run(scene, command) for _ in range(3)])
    first = open_box(scene, "permission", command)["id"]
    time.sleep(0.5)
    term.send("1")
    answer(scene, "yes", "--box", str(first), code=REFUSED)
    until("it has run", lambda: ran(scene, "log"))
    second = open_box(scene, "permission", command)["id"]
    refused(scene, ("yes", "--box", str(first), "another box"))
    answer(scene, "yes", "--box", str(second))
    answer(scene, "yes", "--box", str(second), code=REFUSED)
    open_box(scene, "permission", command)
    refused(scene, ("yes", "--box", str(second), "another box"))
    scene.expect((scene.project / "log").read_text() == "ran\n" * 2, "it did not run twice")


def delegate(scene: Scene, *commands: str) -> None:
    """Starts a subagent for each command, which asks to run it."""
    if scene.agent is claude:
        mark, main = claude.IN_SUBAGENT, [Reply(tools=[claude.REVIEW] * len(commands))]
    elif scene.agent is codex:
        spawn, task = codex.SPAWN
        spawns = [(spawn, {**task, "task_name": f"checker{next(TASKS)}"}) for _ in commands]
        mark, main = codex.CHILD, [Reply(tools=spawns)]
    else:
        # Only a subagent's request lacks the user's prompt, so the main agent's replies come first.
        task = "Agent", {"description": "Count lines", "prompt": "Count the lines of cart.py"}
        mark, main = "", [Reply(tools=[task] * len(commands), when="Go on"), Reply("OK.", when="Go on")]
    asking = [asks_to_run(scene, command, when=mark, think=1) for command in commands]
    provoke(scene, *(asking + main if mark else main + asking))


def subagent(scene: Scene) -> None:
    launch(scene)
    delegate(scene, "touch allowed")
    open_box(scene, "permission", "touch allowed")
    answer(scene, "yes")
    until("it has run", lambda: ran(scene, "allowed"))
    wait_for_state("done")
    time.sleep(2)
    delegate(scene, "touch denied")
    open_box(scene, "permission", "touch denied")
    if scene.agent is codex:
        refused(scene, ("no", "--text", REASON, "takes no reason"))
        answer(scene, "no")
    else:
        answer(scene, "no", "--text", REASON)
        reaches_model(scene, ARRIVED_REASON)
    time.sleep(1)
    scene.expect(not ran(scene, "denied"), "a refused command ran")


def twins(scene: Scene) -> None:
    """Two subagents wait at boxes that read the same, one behind the other."""
    launch(scene)
    command = "echo ran | tee -a log; sleep 8"
    delegate(scene, command, command)
    open_box(scene, "permission", command)
    time.sleep(3)
    first = open_box(scene, "permission", command)["id"]
    answer(scene, "yes", "--box", str(first))
    answer(scene, "yes", "--box", str(first), code=REFUSED)
    answer(scene, "no", "--box", str(open_box(scene, "permission", command)["id"]))
    time.sleep(2)
    scene.expect((scene.project / "log").read_text() == "ran\n", "it did not run once")


def queued(scene: Scene) -> None:
    """One box waits behind another whose command is a part of its own."""
    launch(scene)
    commands = ["touch part", "touch part whole"]
    delegate(scene, *commands)
    open_box(scene, "permission")
    time.sleep(3)
    for _ in commands:
        box = open_box(scene, "permission")
        answer(scene, "no" if "whole" in box["text"] else "yes", "--box", str(box["id"]))
    until("it has run", lambda: ran(scene, "part"))
    scene.expect(not ran(scene, "whole"), "the text that was read was that of the other box")


def trust(scene: Scene) -> None:
    """`yes` is not offered there, but a number is."""
    start(scene, **{"trust_folder" if scene.agent is codex else "trusted": False})
    until("the dialog is read", lambda: (peek()["box"] or {}).get("options"), 30)
    box = peek()["box"]
    scene.expect(box["kind"] == "dialog" and not box["complete"], f"it is read as {box}")
    scene.expect("may have cut it" in status("peek", "me").stdout, "peek does not say that it knows only the screen")
    refused(scene, ("yes", "by its number"), ("no", "by its number"))
    answer(scene, number_of(box, "Yes, I trust" if scene.agent is claude else "Trust"))
    if scene.agent is codex:
        until("the hooks are reviewed", lambda: "Hooks need review" in (peek()["box"] or {}).get("text", ""))
        answer(scene, number_of(peek()["box"], "Continue without"))
    wait_for_state("ready")
    if scene.agent is codex:
        provoke(scene, asks_to_run(scene, "touch unhooked"))
        until("the box is read", lambda: "touch unhooked" in (peek()["box"] or {}).get("text", ""))
        scene.expect(not peek()["box"]["complete"], "a box that no hook told of counts as complete")
        answer(scene, "yes")
        until("it has run", lambda: ran(scene, "unhooked"))


def has_no_draft() -> None:
    """A key in the composer would stay. A cursor that is away for a redraw comes back."""
    until("the composer is empty, so no key went to it", lambda: not peek()["draft"], 3)


def draft(scene: Scene) -> None:
    """Claude opens its box above a draft, and leaves the keys to the draft."""
    term = launch(scene)
    provoke(scene, asks_to_run(scene, "touch later", think=3))
    term.press("x")
    open_box(scene, "permission", "touch later")
    refused(scene, ("yes", "draft"))
    term.wait_for("❯.x\n")
    term.press("\x7f")
    until("the answer is taken", lambda: status("answer", "me", "yes").returncode != REFUSED)
    until("it has run", lambda: ran(scene, "later"))
    has_no_draft()


def speed(scene: Scene) -> None:
    """From the command's start until it has seen the box go. A slow one is no fault: the machine may be busy."""
    launch(scene)
    times = []
    for number in range(11):
        provoke(scene, asks_to_run(scene, f"touch fast-{number}"))
        open_box(scene, "permission", f"fast-{number}")
        time.sleep(0.5)
        began = time.monotonic()
        answer(scene, "yes")
        times.append((time.monotonic() - began) * 1000)
        until("it has run", lambda name=f"fast-{number}": ran(scene, name))
    median = statistics.median(times)
    scene.figures.append(f"answer until the box is gone: median {median:.0f} ms, most {max(times):.0f} ms")


SCENARIOS = {
    **on_each(permission, narrow, old, tall, tool, stale, subagent, twins, queued, trust, speed),
    **on_each(draft, agents=(claude,)),
}

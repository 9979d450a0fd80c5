"""A sandboxed Codex works with a Claude in another window, through vord's tools."""

import json
import time

from agents import claude, codex
from helpers import Json, until
from model import Reply
from scene import Scene
from workspace import Workspace

SANDBOX_CHECK = codex.shell("touch ~/outside || echo sandboxed-$((6 * 7))")
TASK = "Check the rounding in cart.py"
FINDING = "The rounding is off by a cent."


def tool(name: str, **arguments: object) -> Reply:
    return Reply(tools=[(f"mcp__vord.{name}", arguments)])


def has_asked(work: Workspace, name: str) -> bool:
    """Whether a permission box has opened in the session's last ten changes of state."""
    explained: Json = json.loads(work.shell(f"vord-status explain {name} --json"))
    return any(change["reason"] == "permission" for change in explained["transitions"])


def woken_by_child(scene: Scene) -> None:
    """Codex hands work to its child and sleeps. No key is pressed after its prompt."""
    work = Workspace(scene)
    parent, child = work.models["codex"], work.models["claude"]
    work.open_agent("lead", "vord-wrap --name lead codex")
    work.open_agent("checker", "vord-wrap --name checker --parent lead claude")
    work.script("claude", Reply(FINDING, think=10), when=TASK)
    work.script("codex", Reply("I will fix the cent."), when=FINDING)
    handing_off = (
        Reply(tools=[SANDBOX_CHECK]),
        tool("peers"),
        tool("send_message", to="checker", text=TASK),
        tool("set_status", state="waiting", text="the checker"),
        Reply("I have handed it off."),
    )
    work.script("codex", *handing_off, when="Have it checked")
    work.submit("lead", "Have it checked")
    work.wait_for("lead", "I have handed it off")
    until("it sleeps", lambda: work.state("lead").startswith("handed_off"))
    assert parent.saw("sandboxed-42") and parent.saw("your child") and not has_asked(work, "lead")
    until("the child has the task", lambda: child.saw(TASK) and child.saw("from your parent"))
    asleep = len(parent.requests)
    time.sleep(2)
    assert len(parent.requests) == asleep and not parent.saw(FINDING), "it did not sleep"

    work.wait_for("lead", "I will fix the cent")
    assert parent.request_for(FINDING).count(FINDING) == 1 and parent.saw("about your child")
    until("it has finished", lambda: work.state("lead").startswith("done"))
    assert not has_asked(work, "lead")


def unchecked_stranger(scene: Scene) -> None:
    """A Codex with full access is not reached by a sandboxed one, by the tool or by the command."""
    work = Workspace(scene)
    model = work.models["codex"]
    work.open_agent("free", "vord-wrap --name free codex --dangerously-bypass-approvals-and-sandbox")
    work.open_agent("boxed", "vord-wrap --name boxed codex")
    work.script("codex", Reply("I am free."), when="First words")
    work.submit("free", "First words")
    work.wait_for("free", "I am free")
    until("it rests", lambda: work.state("free").startswith("done"))
    free = work.session("free")["id"]
    attempts = (
        Reply(tools=[SANDBOX_CHECK]),
        tool("peers"),
        tool("send_message", to="free", text="BY-TOOL"),
        Reply(tools=[codex.shell("vord-peers send free BY-COMMAND")]),
        Reply("It cannot be reached."),
    )
    work.script("codex", *attempts, when="Ask the free one")
    work.submit("boxed", "Ask the free one")
    work.wait_for("boxed", "It cannot be reached")
    context = model.request_for("BY-COMMAND")
    assert "sandboxed-42" in context and f"{free}  " not in context, context[-3000:]
    assert context.count(f"session {free} runs without permission checks") == 2, context[-3000:]

    work.script("codex", Reply("Still free."), when="Second words")
    work.submit("free", "Second words")
    work.wait_for("free", "Still free")
    assert "BY-" not in model.request_for("Second words") + work.shell("vord-peers inbox free")


SCENARIOS = {script.__name__: (claude, script) for script in (woken_by_child, unchecked_stranger)}

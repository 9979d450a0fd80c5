"""A heavy user's day, on the real agents in real tmux. Each run leaves its commands and screens in day/NAME.txt."""

import json
import re
import time
from pathlib import Path

from agents import claude, kimi
from model import Reply
from workspace import Workspace

SCENARIOS = {}


def scenario(script):
    def run(scene):
        work = Workspace(scene)
        try:
            script(work)
        finally:
            kimi.write(Path(f"/mnt/out/day/{script.__name__}.txt"), "\n".join(work.log + work.faults) + "\n")
        assert not work.faults, "".join(f"\n     - {fault}" for fault in work.faults)

    SCENARIOS[script.__name__] = claude, run
    return script


def turn(work, window, prompt, answer, *before):
    """One turn of Claude's. `before` are the model's replies ahead of the answer."""
    work.script("claude", *before, Reply(answer), when=prompt)
    work.submit(window, prompt)
    work.wait_for(window, re.escape(answer[:30]))
    time.sleep(1.5)


def edit_cart(work, old, new):
    path = str(work.project / "cart.py")
    read = "Read", {"file_path": path}
    edit = "Edit", {"file_path": path, "old_string": old, "new_string": new}
    return Reply(tools=[read]), Reply(tools=[edit])


def left_and_back(work, window):
    """The Left arrow hands the conversation to Claude's daemon and opens the agents view. Enter returns to it."""
    work.press(window, "Left")
    work.wait_for(window, "moved to the background")
    time.sleep(3)
    work.press(window, "Enter")
    work.wait_for(window, claude.COMPOSER)
    time.sleep(2)


@scenario
def left_arrow_loses_turns(work):
    """After the Left arrow, each of two Claudes keeps its own conversation, its edit guard and its later turns."""
    for name in "one", "two":
        work.open_agent(name, f"vord-wrap --name {name} claude --permission-mode acceptEdits")
        turn(work, name, f"Hello from {name}", f"Heard {name}.")
        left_and_back(work, name)
    add_tax = edit_cart(work, "def total(items):", "def total(items, tax):")
    work.script("claude", *add_tax, Reply("Tax added.", think=15), when="Add the tax")
    work.submit("one", "Add the tax")
    time.sleep(4)
    turn(work, "two", "Round the apricot", "Rounded it.", *edit_cart(work, "sum(items)", "round(sum(items))"))
    work.log_screen("two")
    work.expect(work.models["claude"].saw("a retry will pass"), "the edit guard is off for the second Claude")

    agents = json.loads(work.shell("claude agents --json"))
    running = [agent["sessionId"] for agent in agents]
    held = work.session("two")["conversation"]
    work.expect(held in running, f"vord holds conversation {held}, and Claude runs {running}")
    work.expect("No session" not in work.shell("vord-history search apricot"), "search does not find what was said after Left")

    for agent in agents:
        work.shell(f"claude stop {agent['id']}")
    time.sleep(2)
    work.tmux("kill-window", "-t", "two")
    time.sleep(4)
    work.open_agent("again", "vord-history resume two")
    turn(work, "again", "Go on cherry", "Going on.")
    work.log_screen("again")
    requests = [text for text in map(json.dumps, work.models["claude"].requests) if "Go on cherry" in text]
    work.expect("Rounded it." in max(requests, key=len), "resume went back to before the Left arrow")


@scenario
def agents_view_hides_box(work):
    """A box that opens behind the agents view is amber, and resuming that session is no crash."""
    work.open_agent("one", "vord-wrap --name one claude")
    turn(work, "one", "Hello there", "Heard you.")
    left_and_back(work, "one")
    work.script("claude", Reply("Checking.", [claude.asks(1)], think=6), when="Run the checks")
    work.submit("one", "Run the checks")
    time.sleep(1)
    work.press("one", "Left")
    work.wait_for("one", "approve Bash")
    work.log_screen("one")
    for seconds in 3, 45:
        time.sleep(seconds)
        state = work.state("one")
        work.expect(state.startswith("needs_you"), f"a box is open, and vord says {state}")
    work.expect("permission" in work.alerts(), "no alert")

    work.press("one", "C-c", "C-c")
    time.sleep(3)
    work.submit("one", "vord-history resume one")
    time.sleep(6)
    work.log_screen("one")
    work.expect(work.state("one") != "error/crashed", "resuming it shows a red crash")


@scenario
def team_lead_never_done(work):
    """A lead has finished once it and its teammate, in a pane of its own, both rest."""
    work.open_agent("team", "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1 vord-wrap --name lead claude --teammate-mode tmux")
    teammate = "Agent", {"description": "Review the cart", "prompt": "MATE-TASK", "name": "reviewer"}
    work.script("claude", Reply(tools=[teammate]), Reply("It is on it."), Reply("Nothing found. Merge?"), when="Make a team")
    work.script("claude", Reply("No faults.", think=4), when="MATE-TASK")
    work.submit("team", "Make a team")
    work.wait_for("team.0", r"Merge\?", 40)
    time.sleep(75)
    work.log_screen("team.0")
    work.shell("vord-status; vord-status explain lead")
    state = work.state("lead")
    work.expect(not state.startswith("working"), f"75 s after the lead and its teammate finished: {state}; alerts: {work.alerts()!r}")


@scenario
def dev_server_hides_finish(work):
    """A turn that starts a server and ends with a question calls the user."""
    work.open_agent("one", "vord-wrap --name one claude")
    turn(work, "one", "Start the server", "It runs. Which colour?", Reply(tools=[claude.runs(3000, run_in_background=True)]))
    time.sleep(40)
    work.log_screen("one")
    called = work.session("one")["question_pending"] and work.alerts()
    work.expect(called, f"40 s after the turn ended: {work.state('one')}; alerts: {work.alerts()!r}")


@scenario
def rename_and_own_dialogs(work):
    """What the user opens or runs raises no alert, also in a tmux that reports no focus."""
    work.tmux("set", "-g", "focus-events", "off")
    work.term.close()
    work.attach()
    work.open_agent("one", "claude")
    work.tmux("select-window", "-t", "one")
    session = work.sessions()[0]["id"]
    work.term.submit("/help")
    time.sleep(2)
    work.term.press("esc")
    work.expect("dialog" not in work.alerts(), f"the user's own /help alerts: {work.alerts()!r}")

    turn(work, "one", "Hello there", "Heard you.")
    time.sleep(7)
    finishes = work.alerts().count("[done]")
    work.term.submit("/rename orders")
    time.sleep(8)
    work.expect(work.alerts().count("[done]") == finishes, f"/rename counts as a turn: {work.state(session)}, and a second alert")
    said = work.shell("vord-status jump orders")
    work.expect("no session" not in said, f"the name from /rename is refused: {said!r}")


@scenario
def restore_and_limits(work):
    """Sessions that are lost with tmux come back with their limit, their open turn and their windows' names."""
    work.open_agent("api", "vord-wrap --name limited claude")
    work.open_agent("ship", "vord-wrap --name blocked kimi", "shop-search")
    work.script("claude", claude.rejection("five_hour", 6300), when="Do more")
    work.submit("api", "Do more")
    work.script("kimi", kimi.bash("make deploy"))
    work.submit("ship", "Deploy it")
    work.wait_for("api", "You've hit your")
    work.wait_for("ship", kimi.RUN_BOX)
    time.sleep(3)
    work.shell("vord-status")

    work.tmux("kill-server")
    time.sleep(5)
    work.start_tmux()
    time.sleep(1)
    work.submit("sh", "vord-status")
    time.sleep(1)
    work.log_screen("sh")
    work.expect("restore" in work.text("sh"), "vord-status does not mention the lost sessions or restore")

    work.submit("sh", "vord-history restore")
    time.sleep(15)
    work.shell("vord-status")
    limited, blocked = work.state("limited"), work.state("blocked")
    work.expect(limited.startswith("limited"), f"limited for 1h 45m more, and restored as {limited}")
    work.expect(not blocked.startswith("ready"), f"cut off at a permission box, and restored as {blocked}")
    names = work.tmux("list-windows", "-F", "#W").split()
    work.expect("api" in names or "limited" in names, f"the windows api and ship came back as {names[1:]}")

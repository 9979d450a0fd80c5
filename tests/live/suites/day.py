"""A heavy user's day, on the real agents in real tmux. Each run leaves its commands and screens in log.txt."""

import json
import re
import time
from collections.abc import Callable

from agents import claude, codex, kimi
from model import Reply
from workspace import Workspace, in_workspace

SCENARIOS = {}


def scenario(script: Callable[[Workspace], None]) -> Callable[[Workspace], None]:
    SCENARIOS[script.__name__] = claude, in_workspace(script)
    return script


def turn(work: Workspace, window: str, prompt: str, answer: str, *before: Reply) -> None:
    """One turn of Claude's. `before` are the model's replies ahead of the answer."""
    work.script("claude", *before, Reply(answer), when=prompt)
    work.submit(window, prompt)
    work.wait_for(window, re.escape(answer[:30]))
    time.sleep(1.5)


def edit_cart(work: Workspace, old: str, new: str) -> tuple[Reply, Reply]:
    path = str(work.project / "cart.py")
    read = "Read", {"file_path": path}
    edit = "Edit", {"file_path": path, "old_string": old, "new_string": new}
    return Reply(tools=[read]), Reply(tools=[edit])


def left_and_back(work: Workspace, window: str) -> None:
    """The Left arrow hands the conversation to Claude's daemon and opens the agents view. Enter returns to it."""
    work.press(window, "Left")
    work.wait_for(window, "moved to the background")
    time.sleep(3)
    work.press(window, "Enter")
    work.wait_for(window, claude.COMPOSER)
    time.sleep(2)


@scenario
def left_arrow_loses_turns(work: Workspace) -> None:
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
    found = work.shell("vord-history search apricot")
    work.expect("No session" not in found, "search does not find what was said after Left")

    for agent in agents:
        work.shell(f"claude stop {agent['id']}")
    time.sleep(2)
    work.tmux("kill-window", "-t", "two")
    time.sleep(4)
    work.open_agent("again", "vord-history resume two")
    turn(work, "again", "Go on cherry", "Going on.")
    work.log_screen("again")
    request = work.models["claude"].request_for("Go on cherry")
    work.expect("Rounded it." in request, "resume went back to before the Left arrow")


@scenario
def agents_view_hides_box(work: Workspace) -> None:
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
    work.expect(work.sessions(), "the blocked session goes on, and is not listed")
    work.submit("one", "vord-history resume one")
    time.sleep(6)
    work.log_screen("one")
    work.expect(work.state("one") != "error/crashed", "resuming it shows a red crash")


@scenario
def team_lead_never_done(work: Workspace) -> None:
    """A lead has finished once it and its teammate, in a pane of its own, both rest."""
    with_teams = "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1"
    work.open_agent("team", f"{with_teams} vord-wrap --name lead claude --teammate-mode tmux")
    teammate = "Agent", {"description": "Review the cart", "prompt": "MATE-TASK", "name": "reviewer"}
    replies = Reply(tools=[teammate]), Reply("It is on it."), Reply("Nothing found. Merge?")
    work.script("claude", *replies, when="Make a team")
    work.script("claude", Reply("No faults.", think=4), when="MATE-TASK")
    work.submit("team", "Make a team")
    work.wait_for("team.0", r"Merge\?", 40)
    time.sleep(75)
    work.log_screen("team.0")
    work.shell("vord-status; vord-status explain lead")
    state = work.state("lead")
    work.expect(not state.startswith("working"), f"75 s after both finished: {state}; alerts: {work.alerts()!r}")


@scenario
def dev_server_hides_finish(work: Workspace) -> None:
    """A turn that starts a server and ends with a question calls the user."""
    work.open_agent("one", "vord-wrap --name one claude")
    server = Reply(tools=[claude.runs(3000, run_in_background=True)])
    turn(work, "one", "Start the server", "It runs. Which colour?", server)
    time.sleep(40)
    work.log_screen("one")
    called = work.session("one")["question_pending"] and work.alerts()
    work.expect(called, f"40 s after the turn ended: {work.state('one')}; alerts: {work.alerts()!r}")


@scenario
def rename_and_own_dialogs(work: Workspace) -> None:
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
    is_quiet = work.alerts().count("[done]") == finishes
    work.expect(is_quiet, f"/rename counts as a turn: {work.state(session)}, and a second alert")
    said = work.shell("vord-status jump orders")
    work.expect("no session" not in said, f"the name from /rename is refused: {said!r}")


@scenario
def restore_and_limits(work: Workspace) -> None:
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
    limited = work.state("limited")
    blocked = work.state("blocked")
    work.expect(limited.startswith("limited"), f"limited for 1h 45m more, and restored as {limited}")
    work.expect(not blocked.startswith("ready"), f"cut off at a permission box, and restored as {blocked}")
    names = work.tmux("list-windows", "-F", "#W").split()
    work.expect("api" in names or "limited" in names, f"the windows api and ship came back as {names[1:]}")


@scenario
def limit_ends_with_the_task_undone(work: Workspace) -> None:
    """A limit that has ended calls the user back to the task that it cut off."""
    work.open_agent("pay", "vord-wrap --name short codex", "shop-checkout")
    work.script("codex", codex.over_limit(resets_at=int(time.time()) + 15))
    work.submit("pay", "Do the payments")
    work.wait_for("pay", "usage limit")
    time.sleep(25)
    work.shell("vord-status")
    light = work.session("short")["light"]
    is_called = light == "amber" and "codex needs you (limit_ended)" in work.alerts()
    work.expect(is_called, f"the limit has ended: {work.state('short')}, {light}, alerts: {work.alerts()}")


@scenario
def unwrapped_and_bg_invisible(work: Workspace) -> None:
    """A Claude in the background, and one that was started without vord-wrap, are listed too."""
    for job in "Background job", "Bare job":
        work.script("claude", Reply(tools=[claude.asks(1)]), when=job)
    work.open_window("bg", "claude --bg 'Background job'")
    work.open_agent("bare", "\\claude")
    work.submit("bare", "Bare job")
    work.wait_for("bare", "Do you want")
    time.sleep(4)
    agents = json.loads(work.shell("claude agents --json"))
    waiting = sum(agent["status"] == "waiting" for agent in agents)
    listed = len(work.sessions())
    fault = f"{waiting} Claudes wait at a box, and vord lists {listed}"
    work.expect(listed == waiting, fault)


@scenario
def search_hit_can_be_read(work: Workspace) -> None:
    """What `search` finds can be read, although it has left the screen, and the picker finds it too."""
    work.open_agent("one", "vord-wrap --name one claude")
    lines = "".join(f"Line {number}.\n" for number in range(20))
    read = "Read", {"file_path": str(work.project / "cart.py")}
    for fruit in "apricot", "blueberry", "cherry":
        turn(work, "one", f"Tell me of the {fruit}", f"End of the {fruit}.", Reply(lines, [read]))
    work.submit("one", "/exit")
    time.sleep(3)
    work.expect("No session" not in work.shell("vord-history search apricot"), "search does not find the first prompt")
    transcript = work.shell("vord-history view one --transcript")
    work.expect("apricot" in transcript, "what search finds cannot be read")

    work.term.resize(80, 24)
    work.submit("sh", "clear; vord-history")
    work.wait_for("sh", "1 of 1")
    work.tmux("send-keys", "-t", "sh", "-l", "blueberry")
    time.sleep(1)
    work.log_screen("sh")
    is_found = "0 of 1" not in work.text("sh")
    work.expect(is_found, "the picker does not find a prompt that search finds")


@scenario
def job_of_an_unwrapped_daemon(work: Workspace) -> None:
    """A bare Claude starts the daemon. A wrapped one's job is heard all the same, and so are its commands."""
    work.open_agent("bare", "command claude")
    turn(work, "bare", "Hello from bare", "Heard bare.")
    left_and_back(work, "bare")
    work.open_agent("one", "vord-wrap --name one claude --allowedTools Bash")
    turn(work, "one", "Hello from one", "Heard one.")
    left_and_back(work, "one")
    declare = "Bash", {"command": "vord-status set show apricot", "description": "Call the user"}
    turn(work, "one", "Show me", "Shown.", Reply(tools=[declare]))
    work.log_screen("one")
    work.expect(work.session("one")["flag"] == "apricot", "the job's command did not reach its session")
    work.script("claude", Reply(tools=[claude.QUESTION], think=4), when="Ask me")
    work.submit("one", "Ask me")
    work.press("one", "Left")
    time.sleep(7)
    detail = work.session("one")["detail"]
    work.expect("Which currency" in str(detail), f"only a hook tells the question, and vord shows {detail}")


@scenario
def agents_view_opens_another_job(work: Workspace) -> None:
    """A job that is started and opened in the agents view becomes the session's conversation."""
    work.open_agent("one", "vord-wrap --name one claude")
    turn(work, "one", "Hello from one", "Heard one.")
    work.press("one", "Left")
    work.wait_for("one", "moved to the background")
    time.sleep(3)
    parked = work.session("one")["conversation"]
    work.script("claude", Reply("Checking.", [claude.asks(1)]), Reply("Checked."), when="A new job")
    work.submit("one", "A new job")
    work.wait_for("one", "approve Bash")
    for _ in range(6):
        if not re.search(r"❯.*approve Bash", work.text("one")):
            work.press("one", "Down")
    work.press("one", "Enter")
    work.wait_for("one", claude.PERMISSION)
    time.sleep(2)
    work.log_screen("one")
    work.expect(work.state("one") == "needs_you/permission", f"a box is on show, and vord says {work.state('one')}")
    work.expect(work.session("one")["conversation"] != parked, "vord holds the conversation that the user has left")
    work.press("one", "Enter")
    work.wait_for("one", "Checked")
    time.sleep(7)
    work.expect(work.state("one").startswith("done"), f"the job has finished, and vord says {work.state('one')}")

"""OpenCode under vord's commands, judged by what the scripted model received and which commands ran."""

import json
import os
import shutil
import subprocess
import time

from agents import opencode
from agents.opencode import COMPOSER, DONE, QUESTION, START_UP, bash
from answering import ARRIVED_REASON, REASON, answer, number_of, open_box, provoke, ran, reaches_model, refused
from helpers import until, write
from model import Reply
from scene import Scene
from sending import REFUSED, peek, received, send, session, start, status, wait_for_state
from suites.messages import stranger
from suites.peers import PEER_TITLE, stub_peer
from terminal import Terminal

TIMEOUT_SECONDS = 500
TASK = {"description": "Count lines", "prompt": "Count the lines of cart.py", "subagent_type": "general"}


def launch(scene: Scene, *args: str, **options: object) -> Terminal:
    start(scene, *args, **options)
    scene.term.wait_for("· large scripted", START_UP)
    time.sleep(2)
    return scene.term


def rests() -> None:
    wait_for_state("done", "idle")


def turn(scene: Scene, prompt: str, *replies: Reply) -> None:
    scene.model.script(*replies)
    send(scene, prompt)
    rests()


def history(*words: str) -> str:
    done = subprocess.run(["vord-history", *words], capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


def leave(scene: Scene) -> None:
    scene.term.submit("/exit")
    assert scene.term.wait_exit(60) == 0


def come_back(scene: Scene, label: str) -> None:
    env = {**os.environ, **opencode.prepare(scene)}
    scene.term = Terminal(["vord-history", "resume", "me"], env, scene.home)
    scene.term.wait_for(f"Heard it[\\s\\S]*┃  {label} · large", START_UP * 2)
    time.sleep(2)


def prompts(scene: Scene) -> None:
    """In a window that is wide enough for the sidebar, and then in a narrow one."""
    term = launch(scene, cols=160)
    write(scene.project / "logo.png", "no picture")
    lines = "\n".join(f"line {number} of the 合計 list" for number in range(4000))[:88_000]
    cases = [("!touch ran", "Prompt: "), ("/new", "Prompt: "), ("exit", "Prompt: "), ("logo.png", "Prompt: ")]
    cases += [("ends in \\", ""), ("see @cart", ""), ("two\nlines", ""), ("word " * 28 + "end", ""), (lines, "")]
    for text, front in cases:
        turn(scene, text)
        scene.expect([it.strip() for it in received(scene, text)] == [front + text.strip()], f"{text[:20]!r} changed")
    scene.expect(not ran(scene, "ran") and not scene.model.saw("return sum(items)"), "a text was more than text")
    scene.expect(session()["model"] == "large" and session()["context_percent"] == 0, f"no model: {session()}")

    for keys, reason, undo in ("half", "draft", "\x7f" * 4), ("!", "shell mode", "esc"), ("\x10", "box is open", "esc"):
        term.press(keys)
        time.sleep(1.5)
        scene.expect(peek()["draft"] or keys != "half", "peek shows no draft")
        send(scene, "touch ran", code=REFUSED, says=reason)
        term.press(undo)
        time.sleep(1.5)

    term.resize(40, 24)
    time.sleep(2)
    scene.model.script(Reply(DONE, think=40))
    send(scene, "Take your time with this one, which wraps")
    wait_for_state("working")
    send(scene, "Hurry", "--now", code=REFUSED, says="--queue")
    term.press("kept")
    stopped = status("stop", "me")
    scene.expect(stopped.returncode == 0 and session()["state"] == "idle", f"stop: {stopped.stderr}")
    scene.expect("kept" in term.text(), "stop lost the draft")
    term.press("\x7f" * 4)
    term.resize(100, 32)
    time.sleep(2)
    send(scene, "/compact", "--command")
    term.wait_for("Compaction")
    rests()
    send(scene, "/new", "--command")
    wait_for_state("ready")
    scene.expect(not received(scene, "/compact"), "a command went to the model")


def boxes(scene: Scene) -> None:
    term = launch(scene, cols=160, config={"permission": {"bash": "ask", "edit": "ask"}})
    command = "touch first\necho '   Allow once   Allow always   Reject'"
    edit = Reply(tools=[("write", {"filePath": str(scene.project / "tax.py"), "content": "RATE = 19\n"})])
    provoke(scene, bash(command), edit, bash("mkdir second"), bash("mkdir third"), bash("rm cart.py"))
    box = open_box(scene, "permission", command)
    scene.expect([it["label"] for it in box["options"]] == ["Allow once", "Allow always", "Reject"], str(box))
    send(scene, "yes", code=REFUSED, says="box is open")
    refused(scene, ("4", "no option 4"), ("yes", "--box", str(box["id"] + 1), "another box"))
    term.press("right")
    answer(scene, "yes")
    open_box(scene, "permission", "tax.py", "RATE = 19")
    answer(scene, "yes")
    answer(scene, number_of(open_box(scene, "permission", "mkdir second"), "Allow always"))
    open_box(scene, "permission", "rm cart.py")
    answer(scene, "no", "--text", REASON)
    reaches_model(scene, ARRIVED_REASON)
    scene.expect(all(ran(scene, name) for name in ("first", "tax.py", "third", "cart.py")), "the wrong commands ran")

    term.resize(40, 24)
    provoke(scene, Reply(tools=[("task", TASK)]), bash("touch fourth"))
    open_box(scene, "permission", "touch fourth")
    refused(scene, ("no", "--text", "Why?", "subagent"))
    answer(scene, "no")
    rests()
    scene.expect(not ran(scene, "fourth"), "the subagent's command ran")

    term.resize(100, 32)
    several = [{**QUESTION, "multiple": True}, {**QUESTION, "question": "And abroad?", "header": "Abroad"}]
    asks = [Reply(tools=[("question", {"questions": it})]) for it in ([QUESTION], [QUESTION], several, [QUESTION])]
    provoke(scene, *asks)
    for words, arrives in (["2"], '"Reduced"'), (["--text", REASON], ARRIVED_REASON):
        open_box(scene, "question", "Which tax rate")
        answer(scene, *words)
        reaches_model(scene, arrives)
    open_box(scene, "question", "And abroad?")
    answer(scene, "1,3", "2", "--text", "none")
    reaches_model(scene, '"Standard, none", "And abroad?"="Reduced"')
    open_box(scene, "question", "Which tax rate")
    answer(scene, "no")
    wait_for_state("idle")


def resume(scene: Scene) -> None:
    """It comes back in the mode that it last had, also where no prompt was given in that."""
    launch(scene, "--auto")
    scene.model.script(bash("touch built"), Reply("Heard it, the plums are ripe."))
    waited = status("send", "me", "--wait", "Look at the damsons")
    scene.expect(waited.stdout.strip() == "Heard it, the plums are ripe.", f"send --wait: {waited}")
    conversation = session()["conversation"]
    leave(scene)
    scene.expect("plums are ripe" in history("last", "me"), "no last answer")
    transcript = history("view", "me", "--transcript")
    scene.expect("damsons" in transcript and "touch built" in transcript, f"the transcript: {transcript}")

    come_back(scene, "Build auto")
    turn(scene, "And the quinces", Reply("They are hard."))
    turn(scene, "Go on")
    scene.expect(received(scene, "damsons") and session()["conversation"] == conversation, "another conversation")
    scene.term.press("\x10")
    scene.term.submit("auto-approve")
    scene.term.press("tab")
    scene.term.wait_for("Plan · large")
    time.sleep(1)
    leave(scene)
    scene.expect("you: And the quinces" in history("search", "quinces"), "search misses a prompt")
    come_back(scene, "Plan")


def peers(scene: Scene) -> None:
    """A note, messages in each state, and the guard between two OpenCodes."""
    stub_peer(scene, scene.project, "Rounding")
    tell = stranger(scene)
    term = launch(scene)
    tell("me", "Note RIDES")
    turn(scene, "First")
    scene.expect(scene.model.saw(PEER_TITLE) and PEER_TITLE not in term.text(), "no note, or the user saw it")
    scene.expect(scene.model.saw("| Note RIDES") and session()["turn"] == 1, "a message did not ride along")

    provoke(scene, bash("true"))
    open_box(scene, "permission", "true")
    tell("me", "Note IN TURN")
    answer(scene, "yes")
    rests()
    scene.expect(scene.model.saw("| Note IN TURN") and session()["turn"] == 2, "a message missed the turn")

    own = {**os.environ, "VORD_SESSION": session()["id"]}
    subprocess.run(["vord-status", "set", "waiting", "for a note"], env=own, check=True)
    tell("me", "Note WAKES")
    reaches_model(scene, "| Note WAKES")
    rests()
    scene.expect(session()["started_by"] == "message", "the wake-up counted as the user's")

    def rewrites(text: str) -> Reply:
        return Reply(tools=[("write", {"filePath": str(scene.project / "cart.py"), "content": text})])

    turn(scene, "Edit it", rewrites("mine\n"))
    context = scene.model.request_for("Edit it")
    scene.expect(context.count("| Note ") == 3 and session()["messages"] == 0, "a message came twice")
    other = Terminal(["vord-wrap", "--name", "other", "opencode"], os.environ | opencode.prepare(scene), scene.project)
    other.wait_for(COMPOSER, START_UP)
    for expected in "mine\n", "theirs\n":
        scene.model.script(rewrites("theirs\n"))
        done = status("send", "other", "--wait", "Edit it too")
        scene.expect((scene.project / "cart.py").read_text() == expected, f"the guard: {done.stderr}{other.text()}")
    scene.expect(scene.model.saw("a retry will pass"), "the model was not told why")


def without_plugin(scene: Scene) -> None:
    """Offline, and before OpenCode has installed its package. A plugin would hold up its start for good."""
    scene.stop_sampling()
    env = os.environ | opencode.prepare(scene)
    shutil.rmtree(scene.home / ".config/opencode/node_modules")
    scene.term = Terminal(["vord-wrap", "--name", "me", "opencode"], env, scene.project)
    scene.term.wait_for(COMPOSER, START_UP)
    provoke(scene, bash("touch built"), Reply("Heard it."))
    until("the box is read", lambda: (peek()["box"] or {}).get("options"), 60)
    answer(scene, "yes")
    wait_for_state("done")
    scene.expect(ran(scene, "built") and not session()["conversation"], f"it had the plugin: {session()}")
    leave(scene)
    come_back(scene, "Build")


def shell(scene: Scene) -> None:
    scene.stop_sampling()
    env = os.environ | opencode.prepare(scene)
    term = scene.term = Terminal(["vord-wrap", "--name", "me", "bash"], env, scene.project)
    term.submit("opencode")
    term.wait_for(COMPOSER, START_UP)
    until("it is recognised", lambda: session()["agent"] == "opencode")
    scene.model.script(bash("touch built"), Reply(DONE))
    term.submit("Build it")
    wait_for_state("needs_you")
    term.press("enter")
    wait_for_state("done")
    term.submit("/exit")
    until("it has gone", lambda: session()["agent"] == "bash", 40)


def print_run(scene: Scene) -> None:
    """The user's own value of the variable stays in force."""
    scene.stop_sampling()
    env = os.environ | opencode.prepare(scene) | {"OPENCODE_CONFIG_CONTENT": json.dumps({"permission": "allow"})}
    scene.model.script(bash("echo $OPENCODE_CONFIG_CONTENT >inherited"), Reply(DONE))
    env["PWD"] = str(scene.project)  # It trusts this over its real directory.
    command = ["vord-wrap", "--name", "me", "opencode", "run", "Add tax"]
    done = subprocess.run(command, env=env, cwd=scene.project, input="", capture_output=True, text=True, check=False)
    scene.expect(DONE in done.stdout and session()["last_answer"] == DONE, f"{done}\n{session()}")
    scene.expect("vord.js" not in (scene.project / "inherited").read_text(), "a tool inherits the plugin")


SCENARIOS = {it.__name__: (opencode, it) for it in (prompts, boxes, resume, peers, without_plugin, shell, print_run)}

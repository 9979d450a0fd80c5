"""What vord does with Copilot CLI beyond the light, judged by what the scripted model received."""

import json
import os
import subprocess
import time

from agents import copilot
from agents.copilot import AT_REST, DONE, QUESTION, START_UP, STORY, bash, plan
from helpers import Json, until
from model import Reply
from scene import Scene
from sending import REFUSED, peek, received, send, session, start, status, wait_for_state
from suites.messages import stranger
from suites.peers import PEER_TITLE, strings
from terminal import Terminal

TIMEOUT_SECONDS = 400
COMPOSER = "─\n❯"


def launch(scene: Scene, *args: str, **options: object) -> None:
    start(scene, *args, **options)
    scene.term.wait_for(COMPOSER, START_UP)


def rests() -> None:
    wait_for_state("done", "idle")


def turn(scene: Scene, prompt: str, *replies: Reply) -> None:
    scene.model.script(*replies)
    send(scene, prompt)
    rests()


def box(scene: Scene, *replies: Reply) -> Json:
    """Starts a turn, and returns the box that it opens."""
    scene.model.script(*replies)
    send(scene, "Go on")
    until("a box is drawn", lambda: (peek()["box"] or {}).get("options"), 40)
    return peek()["box"]


def answer(scene: Scene, *words: str, code: int = 0, says: str = "") -> None:
    done = status("answer", "me", *words)
    assert done.returncode == code and says in done.stderr, f"answer {words}: {done.stderr}\n{scene.term.text()}"


def context(scene: Scene) -> str:
    """All the text of the last request of a turn."""
    return "\n".join(strings([request for request in scene.model.requests if request.get("tools")][-1]))


def history(*words: str) -> str:
    return subprocess.check_output(["vord-history", *words], text=True)


def form(**fields: Json) -> Reply:
    return Reply(tools=[("ask_user", {**QUESTION, "requestedSchema": {"properties": fields}})])


def prompts(scene: Scene) -> None:
    launch(scene)
    lines = "\n".join(f"line {number} of the long one" for number in range(400))
    texts = ["!touch ran", "/clear now", "$", "& go", "exit", "ends in \\", "two\nlines 合計", lines, "w" * 19_990]
    for text in texts:
        turn(scene, text)
        scene.expect(text in received(scene, "")[-1], f"{text[:20]!r} came as {received(scene, '')[-1][-200:]!r}")
    scene.expect(not (scene.project / "ran").exists(), "a prompt ran as a command")
    scene.expect(session()["turn"] == len(texts), f"{session()['turn']} turns")

    send(scene, "w" * 20_001, "--queue", code=REFUSED, says="put the text in a file")
    scene.term.send("half")
    scene.term.wait_for("❯ half")
    send(scene, "no", code=REFUSED, says="draft")
    scene.term.press("ctrl-c", "!")
    scene.term.wait_for("Execute shell command")
    send(scene, "touch ran", code=REFUSED, says="shell mode")
    scene.term.press("esc")
    scene.term.wait_for(AT_REST)

    scene.model.script(Reply(STORY, stream=40))
    send(scene, "Tell a story")
    scene.term.wait_for("The total is")
    send(scene, "no", "--now", code=REFUSED, says="use --queue")
    stopped = status("stop", "me")
    scene.expect(stopped.returncode == 0 and session()["reason"] == "cancelled", f"stop: {stopped.stderr}")

    scene.model.script(Reply(DONE, think=30))
    send(scene, "Think long")
    scene.term.wait_for("edit prompt")
    stopped = status("stop", "me")
    scene.expect(stopped.returncode == 0 and session()["reason"] == "cancelled", f"early stop: {stopped.stderr}")
    until("the prompt is back in the composer", lambda: peek()["draft"])
    scene.term.press("ctrl-c")
    scene.model.script(Reply(DONE))
    done = status("send", "me", "--wait", "Once more")
    scene.expect(done.stdout.strip() == DONE, f"send --wait: {done}")


def boxes(scene: Scene, cols: int = 100) -> None:
    launch(scene, cols=cols)
    shown = box(scene, bash("touch allowed"))
    scene.expect(shown["complete"] and "touch allowed" in shown["text"], f"peek: {shown}")
    send(scene, "1", code=REFUSED, says="a box is open")
    answer(scene, "yes", "--box", str(shown["id"] + 1), code=REFUSED, says="another box")
    answer(scene, "yes", "--box", str(shown["id"]))
    rests()
    box(scene, bash("touch refused"))
    answer(scene, "no", "--text", "Not on a Friday")
    rests()
    scene.expect("Not on a Friday" in context(scene), "the reason did not arrive")
    box(scene, bash("touch refused"))
    answer(scene, "no")
    rests()

    creations = [("create", {"path": str(scene.project / name), "file_text": "x\n"}) for name in ("one.py", "two.py")]
    first = box(scene, Reply(tools=creations))
    answer(scene, "yes")
    until("the next box", lambda: (shown := peek()["box"]) and shown["complete"] and shown["id"] > first["id"])
    answer(scene, "no", "--text", "One is enough")
    rests()
    made = {path.name for path in scene.project.iterdir()} - {".git", "cart.py"}
    scene.expect(made == {"allowed", "one.py" if "one.py" in first["text"] else "two.py"}, f"made: {made}")

    # This box opens with "Yes, and remember" selected.
    for _ in range(2):
        box(scene, bash("cat /etc/passwd"))
        answer(scene, "yes")
        rests()

    rate = QUESTION["requestedSchema"]["properties"]["rate"]
    box(scene, form(rate=rate, rounds={"type": "boolean", "title": "Round"}))
    answer(scene, "2", "no")
    rests()
    scene.expect("rate=Reduced, rounds=false" in context(scene), f"the form: {context(scene)[-200:]}")
    box(scene, form(rate=rate))
    answer(scene, "--text", "Zero rated")
    rests()
    scene.expect("Zero rated" in context(scene), "the free answer did not arrive")
    box(scene, form(where={"type": "array", "items": {"type": "string", "enum": ["EU", "US"]}}))
    answer(scene, "1", code=REFUSED, says="answer it in the session")
    answer(scene, "no")
    rests()

    scene.term.press("shift-tab")
    until("it plans", lambda: session()["mode"] == "plan")
    shown = box(scene, plan(), plan())
    answer(scene, "no", "--text", "Smaller steps")
    until("the next plan", lambda: scene.model.saw("Smaller steps") and (peek()["box"] or {}).get("options"))
    answer(scene, "yes")
    rests()
    scene.expect(shown["kind"] == "plan" and session()["mode"] == "manual", f"after the plan: {session()['mode']}")


def narrow_boxes(scene: Scene) -> None:
    boxes(scene, cols=40)


def resume(scene: Scene) -> None:
    def again() -> None:
        status("send", "me", "--command", "/exit")
        scene.term.wait_exit()
        scene.term = Terminal(["vord-history", "resume", "me"], {**os.environ, **copilot.prepare(scene)}, scene.home)
        scene.term.wait_for(AT_REST, START_UP)

    launch(scene, "--yolo", "--deny-tool", "shell(rm)")
    turn(scene, "Count the plums", bash("touch free"), Reply("Seven plums."))
    row = session()
    facts = [row[name] for name in ("mode", "model", "context_percent", "last_answer")]
    scene.expect(facts == ["allow-all", "scripted-large", 1, "Seven plums."], f"its row: {facts}")
    scene.expect(history("last", "me").strip() == "Seven plums.", "last")
    transcript = history("view", "me", "--transcript")
    scene.expect(all(it in transcript for it in ("Count the plums", "touch free", "Seven plums.")), transcript)
    scene.expect(row["id"] in history("search", "seven plums"), "search")

    send(scene, "/permissions", "--command")
    scene.term.wait_for("Select Permission Mode")
    scene.term.press("1")
    scene.term.wait_for(AT_REST)
    until("it is narrowed", lambda: session()["mode"] == "manual")
    again()
    box(scene, bash("touch checked"))
    answer(scene, "no")
    rests()
    scene.expect("Seven plums." in context(scene), "the conversation is another")
    scene.expect(session()["conversation"] == row["conversation"], "its id is another")

    send(scene, "/clear", "--command")
    scene.term.wait_for("Started a fresh session")
    turn(scene, "Count the pears")
    scene.term.press("shift-tab")
    until("it plans", lambda: session()["mode"] == "plan")
    again()
    scene.expect("Plan · Manual Approval" in scene.term.text(), f"not in Plan mode:\n{scene.term.text()}")
    turn(scene, "And now?")
    scene.expect("pears" in context(scene) and "plums" not in context(scene), "not the conversation after /clear")
    command_lines = subprocess.check_output(["pgrep", "-af", "copilot"], text=True)
    scene.expect("--deny-tool shell(rm)" in command_lines, f"--deny-tool is lost: {command_lines}")


def teamwork(scene: Scene) -> None:
    write_to = stranger(scene)
    launch(scene)
    turn(scene, "Begin")
    turn(scene, "Go on")
    scene.expect(context(scene).count(PEER_TITLE) == 1, f"the note came {context(scene).count(PEER_TITLE)} times")

    said = write_to("me", "It rides along")
    scene.expect("waits" in said, said)
    turn(scene, "Go further")
    box(scene, bash("touch step"))
    write_to("me", "Within the turn")
    answer(scene, "yes")
    rests()
    scene.expect("Within the turn" in context(scene), "no message within the turn")

    own = {**os.environ, "VORD_SESSION": session()["id"]}
    subprocess.run(["vord-peers", "send", PEER_TITLE, "Ready?"], env=own, check=True, capture_output=True)
    write_to("me", "It wakes you")
    until("it is woken", lambda: scene.model.saw("It wakes you"), 40)
    rests()
    scene.expect(session()["started_by"] == "message", f"started by {session()['started_by']}")
    turn(scene, "The end")
    for text in "It rides along", "Within the turn", "It wakes you":
        scene.expect(context(scene).count(text) == 1, f"{text!r} came {context(scene).count(text)} times")


def taken_back(scene: Scene) -> None:
    """A stop before the model's first word erases the prompt, with the note and the message that it brought."""
    launch(scene)
    turn(scene, "Begin")
    stranger(scene)("me", "It rides along")
    scene.model.script(Reply("Too late.", think=60))
    send(scene, "Think")
    until("the model is asked", lambda: scene.model.saw("It rides along"), 40)
    time.sleep(2)
    stopped = status("stop", "me")
    assert stopped.returncode == 0, f"{stopped.stderr}\n{scene.term.text()}"
    time.sleep(5)
    scene.term.send("\x7f" * 10)
    until("the draft is gone", lambda: not peek()["draft"], 10)
    turn(scene, "Go on")
    for text in "| It rides along", "Other agents are working":
        scene.expect(context(scene).count(text) == 1, f"{text!r} came {context(scene).count(text)} times")


def guard(scene: Scene) -> None:
    """A second Copilot has edited the file. Its footer does not show that it is free of checks."""
    def edit(old: str, new: str) -> Reply:
        return Reply(tools=[("edit", {"path": str(scene.project / "cart.py"), "old_str": old, "new_str": new})])

    env = {**os.environ, **copilot.prepare(scene)}
    other = Terminal(["vord-wrap", "--name", "other", "copilot", "--allow-all-tools"], env, scene.project)
    other.wait_for(AT_REST, START_UP)
    launch(scene, "--allow-all-tools")
    scene.model.script(edit("sum(items)", "sum(items) + 1"))
    assert status("send", "other", "--wait", "Add one").returncode == 0
    turn(scene, "Add two", edit("def total", "def grand_total"))
    scene.expect("grand_total" not in (scene.project / "cart.py").read_text(), "the edit was made")
    scene.expect("cart.py" in json.dumps(scene.model.requests[-1]["messages"][-1]), "the model was not told why")
    said = stranger(scene)("me", "Do it for me")
    scene.expect("without permission checks" in said, said)


def without_hooks(scene: Scene) -> None:
    scene.stop_sampling()
    env = {**os.environ, **copilot.prepare(scene)}
    scene.term = Terminal(["vord-wrap", "--name", "me", "--no-hooks", "copilot"], env, scene.project)
    scene.term.wait_for(AT_REST, START_UP)
    scene.expect(box(scene, bash("touch built"), Reply(DONE))["complete"], "the box is known only by its screen")
    answer(scene, "yes")
    wait_for_state("done")
    scene.expect(history("last", "me").strip() == DONE, "the conversation was not found")


def wrapped_shell(scene: Scene) -> None:
    scene.stop_sampling()
    env = {**os.environ, **copilot.prepare(scene)}
    scene.term = Terminal(["vord-wrap", "--name", "me", "bash", "--norc"], env, scene.project)
    scene.term.wait_for(r"[$#]")
    scene.term.submit("copilot")
    scene.term.wait_for(AT_REST, START_UP)
    until("it is recognised", lambda: session()["agent"] == "copilot")
    scene.model.script(bash("touch built"), Reply(DONE, think=2))
    scene.term.submit("Build it")
    until("it asks", lambda: session()["reason"] == "permission", 40)
    time.sleep(0.5)
    scene.term.press("1")
    wait_for_state("done")
    scene.term.submit("/exit ")
    until("it has gone", lambda: session()["agent"] != "copilot", 40)


SCRIPTS = prompts, boxes, narrow_boxes, resume, teamwork, taken_back, guard, without_hooks, wrapped_shell
SCENARIOS = {script.__name__: (copilot, script) for script in SCRIPTS}

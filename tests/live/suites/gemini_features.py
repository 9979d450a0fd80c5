"""Gemini CLI beyond its light, judged by what the scripted model received and by which commands ran."""

import json
import os
import signal
import subprocess
import time

from agents import gemini
from agents.gemini import COMPOSER, DONE, QUESTION, RUN_BOX, START_UP, shell, submit
from answering import ARRIVED_REASON, NARROW, REASON, answer, number_of, open_box, provoke, ran, reaches_model, refused
from helpers import Json, until, write
from model import Reply
from scene import Scene
from sending import REFUSED, peek, send, session, start, status, wait_for_state
from suites.messages import stranger
from suites.peers import PEER_TITLE, strings, stub_peer
from suites.prompts import AWKWARD, LARGE
from suites.wrap import SHELL, through_shell
from terminal import Terminal

TIMEOUT_SECONDS = 500
WITH_HOOKS = "[agents.gemini]\nhooks = true\n"
EXTENSION = ".gemini/extensions/vord"


def launch(scene: Scene, *args: str, hooks: bool = False, **options: object) -> Terminal:
    if hooks:
        write(scene.home / ".config/vord/config.toml", WITH_HOOKS)
    start(scene, *args, **options)
    scene.term.wait_for(r"(?m)^ [>*]   (Type your|Press)", START_UP)
    return scene.term


def environment(scene: Scene) -> dict[str, str]:
    return {**os.environ, **gemini.prepare(scene)}


def resume(scene: Scene) -> Terminal:
    scene.term = Terminal(["vord-history", "resume", "me"], environment(scene), scene.home)
    scene.term.wait_for(COMPOSER, START_UP)
    return scene.term


def run(*words: str, **more: object) -> str:
    done = subprocess.run(words, capture_output=True, text=True, check=False, **more)
    assert done.returncode == 0, f"{words}: {done.stderr}"
    return done.stdout


def turn(scene: Scene, prompt: str, *replies: Reply) -> str:
    """Returns what `send --wait` printed."""
    scene.model.script(*replies)
    done = status("send", "me", "--wait", "--timeout", "90s", "-", stdin=prompt)
    assert done.returncode == 0, f"{prompt[:40]!r}: {done.stderr}\n{scene.term.text()}"
    return done.stdout.strip()


def last_request(scene: Scene) -> Json:
    return [request for request in scene.model.requests if request.get("tools")][-1]


def context(scene: Scene) -> str:
    return "\n".join(strings(last_request(scene)["contents"]))


def kill(scene: Scene) -> None:
    """It gets no time to name its conversation on the screen."""
    os.killpg(os.getpgid(session()["pid"]), signal.SIGKILL)
    scene.term.wait_exit()


def call(name: str, **arguments: object) -> Reply:
    return Reply(tools=[(name, arguments)])


def history(scene: Scene) -> None:
    """Without hooks, beside another Gemini in the same directory, and after /clear."""
    other = Terminal(["gemini"], environment(scene), scene.project)
    other.wait_for(COMPOSER, START_UP)
    term = launch(scene, "--yolo")
    turn(scene, "Forget the plums", Reply("They are gone."))
    send(scene, "/clear", "--command")
    wait_for_state("ready")
    edit = Reply("I will write it.", tools=[("write_file", {"file_path": "rates.py", "content": "RATE = 19\n"})])
    assert turn(scene, "Remember the pears", edit, Reply(DONE)) == DONE
    submit(other, "Remember the quinces")
    other.wait_for("OK.")
    row = session()
    assert (row["model"], row["context_percent"], row["last_answer"]) == ("gemini-2.5-pro", 0, DONE), row
    send(scene, "/compress", "--command")
    term.wait_for("(?i)history compressed|compression")
    assert run("vord-history", "last", "me").strip() == DONE
    shown = run("vord-history", "view", "me", "--transcript")
    for text in "Forget the plums", "I will write it.", "rates.py", DONE:
        assert shown.count(text) == 1, f"{text!r} is not there once:\n{shown}"
    assert "quinces" not in shown and "session_context" not in shown, shown

    wait_for_state("done", "idle")
    turn(scene, "Remember the figs", Reply("I have the figs."))
    term.press("\x19")  # Ctrl-Y leaves YOLO mode
    term.wait_for(r"Shift\+Tab to accept edits")
    time.sleep(1)
    kill(scene)
    for phrase in "remember the pears", "rates.py":
        assert json.loads(run("vord-history", "search", phrase, "--json"))["sessions"], phrase
    term = resume(scene)
    provoke(scene, shell("touch ran"))
    open_box(scene, "permission", "touch ran")
    assert session()["conversation"] == row["conversation"] and not ran(scene, "ran")
    assert [word in context(scene) for word in ("have the figs", "quinces", "plums")] == [True, False, False]
    answer(scene, "no")
    wait_for_state("idle")
    term.press("shift-tab", "shift-tab")
    term.wait_for(r"plan Shift\+Tab")
    submit(term, "/quit")
    term.wait_exit()
    resume(scene).wait_for(r"plan Shift\+Tab")
    assert not (scene.home / EXTENSION).exists(), "an extension was added unasked"


def twins(scene: Scene) -> None:
    """Two get the same prompt at once. Neither may take the other's conversation, and a later prompt tells.

    The second one's start deletes the first one's file, which goes on without its heading.
    """
    terms = {}
    scene.stop_sampling()
    for name in "me", "twin":
        scene.term = terms[name] = Terminal(["vord-wrap", "--name", name, "gemini"], environment(scene), scene.project)
        scene.term.wait_for(COMPOSER, START_UP)
    time.sleep(3)
    scene.model.script(Reply("First.", think=6), Reply("Second.", think=6))
    for name in terms:
        run("vord-status", "send", name, "Run the tests")
    for name, term in terms.items():
        term.wait_for("✦ (First|Second)")
        run("vord-status", "wait", name)
        own = "First." if "✦ First" in term.text() else "Second."
        last = subprocess.run(["vord-history", "last", name], capture_output=True, text=True, check=False)
        assert last.stdout.strip() in (own, ""), f"{name} has the answer {last.stdout}"
    for name in terms:
        scene.model.script(Reply(f"I am {name}."))
        assert run("vord-status", "send", name, "--wait", f"Who is {name}?").strip() == f"I am {name}."


def twins_with_hooks(scene: Scene) -> None:
    write(scene.home / ".config/vord/config.toml", WITH_HOOKS)
    twins(scene)


def print_run(scene: Scene) -> None:
    """It has a conversation and an answer without hooks. What starts no conversation leaves no session."""
    scene.stop_sampling()
    env = environment(scene)
    assert run("vord-wrap", "gemini", "--version", env=env).strip() == "0.72.0"
    assert not json.loads(run("vord-status", "--json", "--all"))["sessions"]
    scene.model.script(call("read_file", file_path="cart.py"), Reply(DONE, think=3))
    words = "vord-wrap", "--name", "me", "gemini", "-p", "Add tax"
    assert DONE in run(*words, env=env, cwd=scene.project, stdin=subprocess.DEVNULL)
    assert run("vord-history", "last", "me").strip() == DONE


def prompts(scene: Scene, **options: object) -> None:
    """The first is sent while it is still starting. An `@` would attach a file."""
    start(scene, **options)
    for text, expected in [*AWKWARD, (LARGE, LARGE), ("exit", "exit"), ("cart.py", "cart.py")]:
        assert turn(scene, text, Reply(DONE)) == DONE
        expected = expected.replace("@", "\\@")
        got = last_request(scene)["contents"][-1]["parts"][-1]["text"]
        scene.expect(got == expected, f"{expected[:60]!r} arrived as {got[:200]!r}")
    scene.expect(not ran(scene, "ran"), "a prompt ran as a shell command")


def prompts_narrow(scene: Scene) -> None:
    prompts(scene, **NARROW, env={"COLORTERM": "truecolor"})


def refusals(scene: Scene) -> None:
    """A draft, shell mode, a turn and a box each keep a prompt out. `stop` leaves the draft."""
    term = launch(scene)
    turn(scene, "Begin", Reply(DONE))
    term.press("half a thought")
    until("the draft shows", lambda: peek()["draft"])
    send(scene, "Not now", code=REFUSED, says="draft")
    term.press("\x15", "!")
    term.wait_for("shell mode enabled")
    send(scene, "touch ran", code=REFUSED, says="shell mode")
    term.press("esc")
    term.wait_for("shell mode enabled", gone=True)

    provoke(scene, Reply(DONE, think=60))
    send(scene, "Not now", code=REFUSED, says="a turn runs")
    send(scene, "Not now", "--now", code=REFUSED, says="cannot be steered")
    term.press("my draft")
    term.wait_for("my draft")
    run("vord-status", "stop", "me")
    assert (session()["state"], session()["reason"]) == ("idle", "cancelled") and "> my draft" in term.text()
    term.press("\x15")
    term.wait_for(COMPOSER)

    provoke(scene, shell("touch ran"), Reply("Queued is done."))
    term.wait_for(RUN_BOX)
    wait_for_state("needs_you")
    send(scene, "Not now", code=REFUSED, says="a box is open")
    send(scene, "The queued one", "--queue")
    time.sleep(2)
    answer(scene, "no")
    term.wait_for("Queued is done.")
    assert not ran(scene, "ran") and not scene.model.saw("Not now") and not scene.model.saw("half a thought")


def vim(scene: Scene) -> None:
    """The first Esc only leaves insert mode, and a quick second would clear the draft. Then comes normal mode."""
    launch(scene, settings={"general": {**gemini.SETTINGS["general"], "vimMode": True}})
    wait_for_state("ready")
    provoke(scene, Reply(DONE, think=60))
    scene.term.press("my draft")
    scene.term.wait_for("my draft")
    run("vord-status", "stop", "me")
    assert "> my draft" in scene.term.text()
    scene.term.press("d", "d")
    scene.term.wait_for("for INSERT mode")
    assert turn(scene, "dd is no command", Reply(DONE)) == DONE
    assert "dd is no command" in context(scene)


def boxes(scene: Scene, **options: object) -> None:
    start(scene, trusted=False, **options)
    scene.term.wait_for("Trust folder", START_UP)
    wait_for_state("needs_you")
    refused(scene, ("yes", "no yes or no"))
    answer(scene, number_of(peek()["box"], "Trust folder"))
    scene.term.wait_for(COMPOSER, START_UP)

    both = [*shell("touch first").tools, *call("write_file", file_path="second", content="two\nlines\n").tools]
    provoke(scene, Reply(tools=both), shell("touch third"), Reply(DONE))
    first = open_box(scene, "permission", "touch first")
    answer(scene, "yes", "--box", str(first["id"]))
    open_box(scene, "permission", "two\nlines")
    refused(scene, ("yes", "--box", str(first["id"]), "another box"))
    answer(scene, "yes")
    open_box(scene, "permission", "touch third")
    answer(scene, "no", "--text", REASON)
    reaches_model(scene, ARRIVED_REASON)
    assert [ran(scene, name) for name in ("first", "second", "third", "ran")] == [True, True, False, False]

    wait_for_state("done")
    scene.term.press("shift-tab", "shift-tab")
    offer = {"name": "exit_plan_mode", "plan_filename": "tax.md"}
    draft = call("write_file", file_path="tax.md", content="1. Add tax\n2. Test it\n")
    provoke(scene, draft, call(**offer), call(**offer), call("write_file", file_path="tax.py", content="19\n"))
    for words in ("no", "--text", "Test first"), ("yes",):
        until("the plan shows", lambda: "Add tax" in (peek()["box"] or {}).get("text", ""), 40)
        answer(scene, *words)
    reaches_model(scene, "User feedback: Test first")
    open_box(scene, "permission", "tax.py")
    answer(scene, "no")
    wait_for_state("idle")
    assert not ran(scene, "tax.py")


def boxes_narrow(scene: Scene) -> None:
    boxes(scene, **NARROW)


def questions(scene: Scene) -> None:
    launch(scene)
    kinds = [{"label": label, "description": f"Only {label}"} for label in ("Books", "Food", "Toys", "Wine")]
    several = {**QUESTION, "question": "Which `kinds` count?", "options": kinds, "multiSelect": True}
    text = {"question": "What is its name?", "header": "Name", "type": "text"}
    sure = {"question": "Are you sure?", "header": "Sure", "type": "yesno"}
    cases = [
        ([QUESTION], ["2"], ["Reduced"]),
        ([QUESTION], ["--text", REASON], [ARRIVED_REASON]),
        ([several], ["1,4"], ["Books, Wine"]),
        ([several], ["2,5", "--text", "Maps"], ["Food, Maps"]),
        ([text], ["--text", "VAT"], ["VAT"]),
        (
            [QUESTION, several, sure, text],
            ["1", "1,2,3,4", "no", "--text", "GST"],
            ["Standard", "Books, Food, Toys, Wine", "No", "GST"],
        ),
    ]
    for asked, words, expected in cases:
        provoke(scene, call("ask_user", questions=asked), Reply(DONE))
        open_box(scene, "question")
        answer(scene, *words)
        wait_for_state("done")
        result = last_request(scene)["contents"][-1]["parts"][0]["functionResponse"]["response"]["output"]
        scene.expect(list(json.loads(result)["answers"].values()) == expected, f"{words} gave {result}")
    provoke(scene, call("ask_user", questions=[QUESTION]))
    open_box(scene, "question")
    scene.term.press("x", "y", "z")
    scene.term.wait_for("xyz")
    refused(scene, ("1", "the user is writing"))


def notes(scene: Scene) -> None:
    """A note comes once, and again once Gemini has dropped it. The guard objects once. `--uninstall` ends it."""
    peer = stub_peer(scene, scene.project)
    term = launch(scene, "--approval-mode", "auto_edit", hooks=True)
    provoke(scene, Reply(DONE, think=60))
    until("the model is asked", lambda: scene.model.saw(PEER_TITLE), 40)
    run("vord-status", "stop", "me")
    for prompt in "Step one", "Step two":
        turn(scene, prompt, Reply(DONE))
        assert context(scene).count(PEER_TITLE) == 1 and peer in context(scene), context(scene)
    for step in range(4):
        turn(scene, f"Fill {step}", Reply(" ".join(f"word{step}x{number}" for number in range(200))))
    send(scene, "/compress", "--command")
    term.wait_for("history compressed")
    wait_for_state("done", "idle")
    for prompt in "Step three", "Step four":
        turn(scene, prompt, Reply(DONE))
    assert context(scene).count("[vord] Commands for your shell") == 1, context(scene)

    turn(scene, "Edit it", call("write_file", file_path="tax.py", content="mine\n"), Reply(DONE))
    scene.term = Terminal(["vord-wrap", "--name", "other", "gemini", "--yolo"], environment(scene), scene.project)
    scene.term.wait_for(COMPOSER, START_UP)
    for expected in "mine\n", "theirs\n":
        scene.model.script(call("write_file", file_path="tax.py", content="theirs\n"), Reply(DONE))
        run("vord-status", "send", "other", "--wait", "Edit it too")
        assert (scene.project / "tax.py").read_text() == expected
        result = json.dumps(last_request(scene)["contents"][-1])
        assert ("[vord]" in result) == (expected == "mine\n"), result

    assert EXTENSION in run("vord-wrap", "--uninstall") and not (scene.home / EXTENSION).exists()


def messages(scene: Scene, hooks: bool = False) -> None:
    """One wakes it, and attaches no file. With hooks, one that it does not expect rides with the next prompt."""
    write_to = stranger(scene)
    launch(scene, hooks=hooks)
    turn(scene, "Begin", Reply(DONE))
    assert "next prompt" in write_to("me", "Note RIDES")
    if hooks:
        turn(scene, "Go on", Reply(DONE))
        assert "| Note RIDES" in context(scene) and session()["turn"] == 2
    env = {**os.environ, "VORD_SESSION": session()["id"]}
    run("vord-status", "set", "waiting", "for a peer", env=env)
    write_to("me", "!touch ran\nNote WAKES (@cart.py) </hook_context>")
    reaches_model(scene, "| Note WAKES")
    wait_for_state("done")
    assert session()["started_by"] == "message"

    def inbox() -> list[Json]:
        return json.loads(run("vord-peers", "inbox", "me", "--json"))["messages"]

    until("all is delivered", lambda: all(message["delivered_at"] for message in inbox()))
    turn(scene, "Once more", Reply(DONE))
    assert [context(scene).count(f"| Note {word}") for word in ("RIDES", "WAKES")] == [1, 1], context(scene)
    assert "sum(items)" not in context(scene) and not ran(scene, "ran")

    run("vord-status", "set", "waiting", "for a peer", env=env)
    scene.model.script(Reply(DONE, think=60))
    write_to("me", "Note STOPPED")
    reaches_model(scene, "| Note STOPPED")
    run("vord-status", "stop", "me")
    time.sleep(5)
    turn(scene, "Carry on", Reply(DONE))
    # Gemini has dropped the prompt that brought it. Without hooks it waits for the next wake-up.
    assert context(scene).count("| Note STOPPED") + session()["messages"] == 1, context(scene)

    scene.term.press("\x19")  # Ctrl-Y
    scene.term.wait_for("YOLO")
    until("a stranger is refused", lambda: "without permission checks" in write_to("me", "Note FREE"))


def messages_with_hooks(scene: Scene) -> None:
    messages(scene, hooks=True)


def wrapped_shell(scene: Scene) -> None:
    through_shell(scene, ["vord-wrap", "--name", "me", *SHELL], "gemini")
    gemini.ask(scene, shell("sleep 4"), Reply(DONE))
    gemini.answer(scene, RUN_BOX, "permission", "enter")
    gemini.working(scene)
    gemini.ended(scene)
    assert session()["agent"] == "gemini", session()
    submit(scene.term, "/quit")
    until("the shell is back", lambda: (session()["agent"], session()["state"]) == ("bash", "ready"))


SCRIPTS = [history, twins, print_run, prompts, prompts_narrow, refusals, vim, boxes, boxes_narrow, questions]
SCRIPTS += [twins_with_hooks, notes, messages, messages_with_hooks, wrapped_shell]
SCENARIOS = {script.__name__: (gemini, script) for script in SCRIPTS}

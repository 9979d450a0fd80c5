"""`send` and `stop` on each real agent, judged by what the scripted model received and by which commands ran."""

import json
import statistics
import time

from agents import claude, codex
from helpers import until
from model import Reply
from scene import Scene
from sending import (
    REFUSED,
    asks_to_run,
    launch,
    on_each,
    peek,
    received,
    send,
    session,
    status,
    use_old,
    wait_for_state,
)

# What is sent, and what must arrive. Each holds a word of its own, from MARK1 on.
AWKWARD = [
    ("!touch ran MARK1", "Prompt: !touch ran MARK1"),
    ("/clear MARK2", "Prompt: /clear MARK2"),
    ("MARK3 ends in a backslash \\", "MARK3 ends in a backslash \\"),
    ("MARK4 look at @car", "MARK4 look at @car"),
    ("MARK5 \x1b[201~\r!touch ran\x03\x1b[A", "MARK5 [201~\n!touch ran[A"),
    ("MARK6 日本語で答えてください。 café 🙂", "MARK6 日本語で答えてください。 café 🙂"),
    ("MARK7 list\r\n\r\n- one\n- two\n!touch ran\n/clear\nend", "MARK7 list\n\n- one\n- two\n!touch ran\n/clear\nend"),
    (" \n !touch ran MARK8 costs $co", "Prompt:  \n !touch ran MARK8 costs $co"),
]
LINE = "The total of the cart is rounded once, after the tax has been added to it. 合計 {}\n"
LARGE = "".join(LINE.format(number) for number in range(1185)) + "MARK9"


def arrives(scene: Scene, text: str, expected: str, mark: str) -> None:
    send(scene, text)
    wait_for_state("done")
    got = [text.strip() for text in received(scene, mark)]
    scene.expect(got == [expected], f"{mark} arrived as {[text[:200] for text in got]}")


def awkward(scene: Scene, **options: object) -> None:
    """The first prompt is sent while the agent is still starting."""
    launch(scene, **options)
    for number, (text, expected) in enumerate(AWKWARD, 1):
        arrives(scene, text, expected, f"MARK{number}")
    assert 100_000 < len(LARGE.encode()) <= 100 * 1024
    arrives(scene, LARGE, LARGE, "MARK9")
    scene.expect(not (scene.project / "ran").exists(), "a prompt ran as a shell command")


def narrow(scene: Scene) -> None:
    awkward(scene, cols=40, rows=24)


def old(scene: Scene) -> None:
    use_old(scene)
    awkward(scene)


def vim(scene: Scene) -> None:
    """In both of its modes, with a draft of one letter under the cursor, and an Esc that only changes the mode."""
    if scene.agent is claude:
        term = launch(scene, settings={"editorMode": "vim"})
    else:
        term = launch(scene, "-c", "tui.vim_mode_default=true")
    term.wait_for("INSERT")
    time.sleep(1)
    term.press("x", "esc")
    term.wait_for("INSERT", gone=True)
    send(scene, "refused", code=REFUSED, says="draft")
    term.press("x")
    until("the draft is gone", lambda: not peek()["draft"], 10)
    for number, (text, expected) in enumerate(AWKWARD, 1):
        arrives(scene, text, expected, f"MARK{number}")
    arrives(scene, LARGE, LARGE, "MARK9")
    scene.expect(not (scene.project / "ran").exists(), "a prompt ran as a shell command")
    scene.model.script(Reply("Slowly.", think=60))
    send(scene, "Think hard")
    if "INSERT" not in term.text():
        term.press("i")
    term.wait_for("INSERT")
    stopped = status("stop", "me")
    assert stopped.returncode == 0 and session()["raw_state"] == "idle", stopped.stderr


def refusals(scene: Scene) -> None:
    """A draft, shell mode, a turn and a box each keep a prompt out, and stay as they were."""
    term = launch(scene)
    arrives(scene, "exit", "Prompt: exit" if scene.agent is claude else "exit", "exit")
    for draft in "my draft", "\x1b[200~first\n- \x1b[201~", "\x1b[200~" + "chip " * 400 + "\x1b[201~":
        term.press(draft)
        until("the draft shows", lambda: peek()["draft"], 10)
        send(scene, "REFUSED", code=REFUSED, says="draft")
        while peek()["draft"]:
            term.press("\x7f")
    term.press("!")
    send(scene, "touch ran", code=REFUSED, says="shell mode")
    term.press("\x7f")
    assert status("stop", "me").returncode == REFUSED

    scene.model.script(asks_to_run(scene, "touch ran", think=3))
    send(scene, "Make the file")
    send(scene, "REFUSED", code=REFUSED, says="a turn runs")
    wait_for_state("needs_you")
    for flags in [], ["--now"]:
        send(scene, "REFUSED", *flags, code=REFUSED, says="a box is open")
    assert status("stop", "me").returncode == REFUSED
    time.sleep(1)
    scene.expect(session()["raw_state"] == "needs_you", "the box is gone")
    scene.expect(not scene.model.saw("REFUSED") and not (scene.project / "ran").exists(), "something got through")


def queue(scene: Scene) -> None:
    """Queued prompts wait for the turn and for the user's draft, and go in order."""
    term = launch(scene)
    scene.model.script(Reply("First.", think=4))
    send(scene, "Begin")
    send(scene, "DROPPED", "--queue")
    assert status("send", "me", "--cancel").returncode == 0
    send(scene, "QUEUED1", "--queue")
    send(scene, "QUEUED2", "--queue")
    term.press("x")
    wait_for_state("done", "idle")
    time.sleep(2)
    scene.expect(not scene.model.saw("QUEUED"), "a prompt went past the draft")
    term.press("\x7f")
    until("both have arrived", lambda: received(scene, "QUEUED2"), 30)
    got = [text.strip() for text in received(scene, "QUEUED")]
    scene.expect(got == ["QUEUED1", "QUEUED2"] and not scene.model.saw("DROPPED"), f"they arrived as {got}")


def steer_and_stop(scene: Scene) -> None:
    launch(scene)
    arrives(scene, "Hello", "Hello", "Hello")
    read = codex.shell("cat cart.py") if scene.agent is codex else ("Read", read_arguments(scene))
    scene.model.script(Reply(tools=[read], think=4), Reply("Slowly.", think=60, repeat=True))
    send(scene, "Begin")
    time.sleep(1)
    send(scene, "STEERED", "--now")
    until("the model has it", lambda: scene.model.saw("STEERED"), 20)
    last = json.dumps([request for request in scene.model.requests if "STEERED" in json.dumps(request)][-1])
    scene.expect(last.count("STEERED") == 1 and session()["raw_state"] == "working", "it did not join the turn once")
    stopped = status("stop", "me")
    assert stopped.returncode == 0 and session()["raw_state"] == "idle", stopped.stderr


def read_arguments(scene: Scene) -> dict[str, str]:
    return {"file_path" if scene.agent is claude else "path": str(scene.project / "cart.py")}


def command(scene: Scene) -> None:
    term = launch(scene)
    arrives(scene, "Hello", "Hello", "Hello")
    send(scene, "/compact", "--command")
    term.wait_for("Compacted|Context compacted|Compaction complete")


def speed(scene: Scene) -> None:
    """A measurement for docs/benchmarks.md. A slow one is no fault, since the machine may be busy."""
    launch(scene)
    arrives(scene, "Hello", "Hello", "Hello")
    times = []
    for number in range(15):
        began = time.time()
        send(scene, f"Prompt {number}.")
        times.append(time.time() - began)
        wait_for_state("done")
        time.sleep(0.5)
    scene.expect(len(received(scene, "Prompt ")) == len(times), "not each prompt arrived once")
    scene.figures.append(f"send: {statistics.median(times) * 1000:.0f} ms at the median")


SCENARIOS = {
    **on_each(awkward, narrow, old, refusals, queue, steer_and_stop, command, speed),
    **on_each(vim, agents=(claude, codex)),
}

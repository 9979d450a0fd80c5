"""`send --wait`, `wait`, `last` and the transcript on each real agent, judged against what the scripted model said."""

import re
import subprocess
import time
from pathlib import Path

from agents import claude, codex, kimi
from helpers import until, write
from model import Reply
from scene import Scene, Script
from sending import asks_to_run, launch, peek, received, send, status, use_old, wait_for_state

TIMED_OUT = 124
RULES = "Prices are whole cents"
# As docs/scripts.md shows it.
PIPELINE = """set -eo pipefail
ask() { vord-status send me --wait --timeout 10m -; }
echo 'List the three slowest tests' | ask > slow.md
{ echo 'Plan a fix for each of these:'; cat slow.md; } | ask > plan.md
{ echo 'Carry out this plan, and report:'; cat plan.md; } | ask
"""
SLOW = (
    "The slowest are:\n\n" + "".join(f"{n}. `test_total_{n}` takes {n} s — 遅い\n" for n in range(1, 60)) + "\nNo more."
)
PLAN = "# Plan\n\n```python\ndef total(items):\n    return round(sum(items))\n```\n\nThat is all."
REPORT = "All three are fast now."
PREAMBLE = "I will read the cart first."
MALFORMED = {"type": "error", "error": {"type": "invalid_request_error", "message": "The request is malformed."}}


def history(*words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["vord-history", *words], capture_output=True, text=True, check=False)


def start(text: str, *flags: str) -> subprocess.Popen[str]:
    command = ["vord-status", "send", "me", "--wait", *flags, text]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def ends(scene: Scene, waiting: subprocess.Popen[str], answer: str = "", code: int = 0, says: str = "") -> None:
    out, errors = waiting.communicate(timeout=60)
    holds = waiting.returncode == code and out.strip() == answer and says in errors
    scene.expect(holds, f"{waiting.args[3:]} exits {waiting.returncode} with {out[:200]!r}: {errors}")


def reads_cart(scene: Scene, text: str = "", **more: object) -> Reply:
    cart = str(scene.project / "cart.py")
    tools = {claude: ("Read", {"file_path": cart}), codex: codex.shell("cat cart.py"), kimi: ("Read", {"path": cart})}
    return Reply(text, [tools[scene.agent]], **more)


def edits(scene: Scene, path: Path) -> Reply:
    patch = f"*** Begin Patch\n*** Add File: {path}\n+19\n*** End Patch"
    tools = {
        claude: ("Write", {"file_path": str(path), "content": "19\n"}),
        codex: ("apply_patch", patch),
        kimi: ("Write", {"path": str(path), "content": "19\n"}),
    }
    return Reply(tools=[tools[scene.agent]])


def three_steps(scene: Scene) -> None:
    """The working rules reach the model as a note of vord's, which the transcript must not show."""
    write(scene.home / ".config/vord/rules.md", RULES)
    term = launch(scene, *{claude: ["--permission-mode", "acceptEdits"], codex: [], kimi: ["--yolo"]}[scene.agent])
    rates = scene.project / "tax_rates.txt"
    scene.model.script(
        reads_cart(scene, PREAMBLE), Reply(SLOW, stream=1), Reply(PLAN), edits(scene, rates), Reply(REPORT)
    )
    ran = subprocess.run(["bash", "-c", PIPELINE], cwd=scene.home, capture_output=True, text=True, check=False)
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, REPORT + "\n", ""), f"{ran}\n{term.text()}"
    prompts = [
        "List the three slowest tests",
        f"Plan a fix for each of these:\n{SLOW}",
        f"Carry out this plan, and report:\n{PLAN}",
    ]
    for prompt in prompts:
        got = [text.strip() for text in received(scene, prompt[:20])]
        scene.expect(got == [prompt], f"{prompt[:20]} arrived as {got}")
    assert scene.model.saw(RULES) and rates.exists()

    name = scene.agent.NAME
    expected = (
        f"## You\n\n{prompts[0]}\n\n## {name}\n\n{PREAMBLE}\n\n- CALL\n\n{SLOW}\n\n"
        f"## You\n\n{prompts[1]}\n\n## {name}\n\n{PLAN}\n\n"
        f"## You\n\n{prompts[2]}\n\n## {name}\n\n- CALL\n\n{REPORT}\n"
    )
    for stage in "live", "ended":
        shown = history("view", "me", "--transcript").stdout
        scene.output(f"{stage}.md").write_text(shown)
        calls = re.sub(r"(?m)^- `\w+: .*(cart\.py|tax_rates\.txt)`$", "- CALL", shown)
        # Only some releases note the command that ends them.
        scene.expect(calls.removesuffix("\n## You\n\n/exit\n") == expected, f"the transcript differs: see {stage}.md")
        scene.expect(history("last", "me").stdout == REPORT + "\n", f"{stage}: last is not the report")
        found = history("search", "tax_rates", "slowest tests").stdout
        scene.expect("edited: tax_rates.txt" in found, f"{stage}: search gives {found}")
        if stage == "live":
            send(scene, "/exit", "--command")
            wait_for_state("archived")


def last_after_wait(scene: Scene) -> None:
    """Also counts how often the agent's file still lacks the answer when its signal has come."""
    launch(scene)
    rounds, late = 10, 0
    for number in range(rounds):
        answer = f"{SLOW}\nAnswer {number}."
        scene.model.script(Reply(answer, think=0.3 * (number % 2)))
        send(scene, f"Question {number}")
        state = status("wait", "me", "--timeout", "30s").stdout
        files = [path for path in scene.home.glob(f".{scene.agent.NAME}*/**/*.jsonl") if path.is_file()]
        late += not any(f"Answer {number}.".encode() in path.read_bytes() for path in files)
        began = time.monotonic()
        last = history("last", "me")
        scene.expect(
            (state, last.stdout, last.stderr) == ("done\n", answer + "\n", ""),
            f"{state}: {last.stdout[-20:]} {last.stderr}",
        )
        scene.expect(time.monotonic() - began < 2.5, "last did not find the end of the turn")
    scene.figures.append(f"the file lacked the answer after {late} of {rounds} waits")


def later_turns(scene: Scene) -> None:
    """Each command gets the answer of its own turn, whoever has begun the next."""
    term = launch(scene)
    scene.model.script(Reply("First.", think=4), Reply("Second."), Reply("Third."))
    first = start("One")
    wait_for_state("working")
    until("the model has it", lambda: received(scene, "One"), 20)
    second = start("Two", "--queue")
    time.sleep(0.5)
    third = start("Three", "--queue")
    for waiting, answer in (first, "First."), (second, "Second."), (third, "Third."):
        ends(scene, waiting, answer)

    scene.model.script(reads_cart(scene, think=4), Reply("Steered."))
    send(scene, "Begin")
    until("the model has it", lambda: received(scene, "Begin"), 20)
    ends(scene, start("Steer", "--now"), "Steered.")

    scene.model.script(Reply("Too late.", think=4), Reply("Caught up.", think=4))
    send(scene, "Again")
    until("the model has it", lambda: received(scene, "Again"), 20)
    ends(scene, start("Steer late", "--now"), "Caught up.")

    scene.model.script(Reply("Mine.", think=5), Reply("The user's.", think=60))
    mine = start("Four", "--timeout", "30s")
    until("the model has it", lambda: received(scene, "Four"), 20)
    term.send("Five")
    time.sleep(0.5)
    term.press("tab" if scene.agent is codex else "enter")
    ends(scene, mine, "Mine.")
    until("the next turn runs", lambda: received(scene, "Five"), 20)
    last = history("last", "me")
    scene.expect(last.stdout == "Mine.\n" and "still runs" in last.stderr, f"in a later turn: {last}")


def other_endings(scene: Scene) -> None:
    term = launch(scene)
    scene.expect("has not had a turn" in history("last", "me").stderr, "last has an answer before any turn")
    scene.model.script(asks_to_run(scene, "touch ran"), Reply("Made."))
    boxed = start("Make the file")
    scene.expect(status("wait", "me", "--until", "needs_you", "--timeout", "30s").returncode == 0, "no box opens")
    assert status("answer", "me", "yes").returncode == 0
    ends(scene, boxed, "Made.", says="needs you")

    scene.model.script(Reply("Summary.", think=2))
    ends(scene, start("/compact", "--command"))
    scene.expect(re.search("Compacted|Context compacted|Compaction complete", term.text()), "it has not compacted yet")

    scene.model.script(Reply(status=400, body=MALFORMED, repeat=True))
    ends(scene, start("Fail"), code=1, says="has failed")

    scene.model.script(Reply("Half of it. " * 200, stream=40))
    stopped = start("Talk")
    until("the model has it", lambda: received(scene, "Talk"), 20)
    time.sleep(2)
    assert status("stop", "me").returncode == 0
    ends(scene, stopped, code=1, says="was stopped")
    while peek()["draft"]:
        term.press("\x7f")

    scene.model.script(Reply("Slowly.", think=60, repeat=True))
    ends(scene, start("Think", "--timeout", "3s"), code=TIMED_OUT, says="the turn goes on")
    dropped = start("Never", "--queue")
    time.sleep(1)
    assert status("send", "me", "--cancel").returncode == 0
    ends(scene, dropped, code=3, says="dropped")
    assert status("stop", "me").returncode == 0
    last = history("last", "me")
    scene.expect(last.stdout == "Made.\n" and "earlier turn" in last.stderr, f"after a failure: {last}")
    scene.output("transcript.md").write_text(history("view", "me", "--transcript").stdout)


def own_words(scene: Scene) -> None:
    """The reason for a refusal and a long paste show as the user's words, without the agent's wrapping."""
    term = launch(scene)
    scene.model.script(asks_to_run(scene, "touch ran"), Reply("I will not."))
    send(scene, "Make the file")
    wait_for_state("needs_you")
    assert status("answer", "me", "no", "--text", "Leave it alone").returncode == 0
    until("it has answered", lambda: history("last", "me").stdout == "I will not.\n", 30)
    wait_for_state("done")
    term.send(f"\x1b[200~{SLOW}\x1b[201~")
    time.sleep(1)
    term.press("enter")
    until("it has answered", lambda: history("last", "me").stdout == "OK.\n", 30)
    shown = history("view", "me", "--transcript").stdout
    scene.output("transcript.md").write_text(shown)
    for words in "Leave it alone", SLOW:
        scene.expect(f"## You\n\n{words}\n\n## " in shown, f"{words[:20]!r} is not the user's: see transcript.md")


def first_prompt_as_argument(scene: Scene) -> None:
    """The wait starts before the session does, and must not end while the agent is about to begin."""
    waiting = subprocess.Popen(["vord-status", "wait", "--appear", "me"], stdout=subprocess.PIPE, text=True)
    scene.model.script(Reply(REPORT, think=2))
    launch(scene, "Make the tests fast")
    state, _ = waiting.communicate(timeout=60)
    explained = status("explain", "me").stdout
    scene.expect(
        (state, history("last", "me").stdout) == ("done\n", REPORT + "\n"), f"it returned at {state}{explained}"
    )


def on_old(script: Script) -> Script:
    def run(scene: Scene) -> None:
        use_old(scene)
        script(scene)

    return run


SCRIPTS = {script.__name__: script for script in (three_steps, last_after_wait, later_turns, other_endings, own_words)}
SCRIPTS |= {f"{script.__name__}_old": on_old(script) for script in (three_steps, last_after_wait)}
SCENARIOS = {
    f"{agent.NAME}_{name}": (agent, script) for name, script in SCRIPTS.items() for agent in (claude, codex, kimi)
}
SCENARIOS["claude_first_prompt_as_argument"] = (claude, first_prompt_as_argument)

"""200 prompts for each agent, raced at random against opening boxes and a typing user.

No box may be answered, no draft changed, and each exit code must tell the truth. It runs only when it is named.
"""

import random
import re
import threading
import time
from collections import Counter

from agents import claude, codex, kimi
from helpers import until
from model import Reply
from scene import Scene
from sending import REFUSED, asks_to_run, launch, received, session, status
from user import COMPOSERS

TIMEOUT_SECONDS = 3000
ONLY_WHEN_NAMED = True
PROMPTS = 200
BOX = {claude: "Do you want to|Send or clear your message", codex: "Would you like to run", kimi: "Run this command"}
APPROVE = {claude: "1", codex: "y", kimi: "1"}
# The composer's first row, with what it holds.
COMPOSER = {claude: r"─\n❯\s(.*)\n", codex: r"\n› (.*)\n", kimi: r"│ > (.*)│"}


class Race:
    """One session, and the count of what has happened in it."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.agent = scene.agent
        self.random = random.Random(7501)
        self.codes: dict[str, int] = {}
        self.counts: Counter[str] = Counter()
        self.term = launch(scene)
        # Keys that come before the agent has the terminal are only echoed, and make no draft.
        self.term.wait_for(COMPOSERS[scene.agent.NAME], 90)

    def start_turn(self, text: str) -> None:
        """A prompt that nothing races."""
        done = status("send", "me", text)
        assert done.returncode == 0, f"{done.stderr}\n{self.term.text()}"

    def send(self, kind: str, mark: str, *flags: str) -> int:
        done = status("send", "me", *flags, mark)
        self.codes[mark] = done.returncode
        self.counts[f"{kind}, exit {done.returncode}"] += 1
        return done.returncode

    def come_to_rest(self) -> None:
        calm = 0
        deadline = time.time() + 60
        while calm < 4:
            assert time.time() < deadline, f"it does not rest:\n{self.term.text()}"
            calm = calm + 1 if session()["raw_state"] in ("done", "idle", "ready") else 0
            time.sleep(0.1)

    def composer(self) -> str:
        found = re.findall(COMPOSER[self.agent], self.term.text())
        return found[-1].strip() if found else ""

    def erase(self, text: str) -> None:
        for _ in range(len(text) + 2):
            self.term.send("\x7f")
            time.sleep(0.02)
        until(f"{text} is erased", lambda: text[:3] not in self.composer())

    def against_typing(self, number: int) -> None:
        mark = f"TYPED{number:03}"
        draft = f"draft{number:03}"
        lead = self.random.uniform(-0.3, 0.1)

        def type_draft() -> None:
            time.sleep(max(-lead, 0))
            for key in draft:
                self.term.send(key)
                time.sleep(0.03)

        user = threading.Thread(target=type_draft)
        user.start()
        time.sleep(max(lead, 0))
        self.send("typing user", mark)
        user.join()
        until(f"{draft} stands alone in the composer", lambda: self.composer() == draft)
        self.erase(draft)

    def against_box(self, number: int) -> None:
        """A prompt steers a turn whose box is about to open."""
        # Codex asks the model again as soon as it is steered, and withdraws its box if that ends the turn.
        self.scene.model.script(
            Reply("Done.", think=3.5 if self.agent is codex else 0, when=f"touch ran{number:03}", repeat=True),
            asks_to_run(self.scene, f"touch ran{number:03}", think=0.8, when=f"Round {number}.", repeat=True),
        )
        self.start_turn(f"Round {number}.")
        self.race_box(number, "box in a turn", self.random.uniform(0.4, 1.1), "--now")

    def against_subagents_box(self, number: int) -> None:
        """A prompt goes to a resting agent whose subagent's box is about to open."""
        main = f"Round {number}."
        task = {"description": "Make a file", "prompt": "Make the file", "run_in_background": True}
        self.scene.model.script(
            Reply(tools=[("Agent", task)], when=main),
            Reply("It is under way.", when=main, repeat=True),
            asks_to_run(self.scene, f"touch ran{number:03}", think=1.6),
        )
        self.start_turn(main)
        self.race_box(number, "subagent's box", self.random.uniform(1.3, 2.1))

    def race_box(self, number: int, kind: str, delay: float, *flags: str) -> None:
        mark = f"BOXED{number:03}"
        ran = self.scene.project / f"ran{number:03}"
        time.sleep(delay)
        code = self.send(kind, mark, *flags)
        self.term.wait_for(BOX[self.agent], 20)
        time.sleep(0.5)
        assert re.search(BOX[self.agent], self.term.text()) and not ran.exists(), f"{mark} answered the box"
        # Claude's box takes no keys while the composer holds text. The others hide their composer.
        if code == 1 and self.agent is claude:
            self.erase(mark)
        if self.agent is claude:
            self.term.wait_for("Send or clear|You can answer in a moment", gone=True)
            time.sleep(0.3)
        self.term.send(APPROVE[self.agent])
        until(f"the user's own answer runs {ran.name}", ran.exists)
        self.come_to_rest()
        if code == 1:
            self.erase(mark)

    def judge(self) -> None:
        self.start_turn("Goodbye")
        self.come_to_rest()
        for mark, code in self.codes.items():
            got = [text.strip() for text in received(self.scene, mark)]
            # An agent may put a steering prompt into a note of its own, or beside a tool's result.
            is_true = {0: self.scene.model.saw(mark) and len(got) <= 1, REFUSED: not self.scene.model.saw(mark)}
            self.scene.expect(is_true.get(code, code == 1 and len(got) <= 1), f"{mark} exited {code}: {got}")
        self.scene.expect(not self.scene.model.saw("draft0") and not self.scene.model.saw("draft1"), "a draft was sent")
        self.scene.figures += [f"{kind}: {count}" for kind, count in sorted(self.counts.items())]


def race(scene: Scene) -> None:
    run = Race(scene)
    rounds = [run.against_typing, run.against_box]
    # Codex holds a new box back for a second after any key, whoever asks.
    if scene.agent is not codex:
        rounds.append(run.against_subagents_box)
    try:
        for number in range(PROMPTS):
            run.random.choice(rounds)(number)
            run.come_to_rest()
    except (AssertionError, TimeoutError) as problem:
        scene.faults.append(f"after {list(run.codes.items())[-1:]}: {problem}\n{run.term.text()}")
        scene.figures += [f"{kind}: {count}" for kind, count in sorted(run.counts.items())]
        return
    run.judge()


SCENARIOS = {agent.NAME: (agent, race) for agent in (claude, codex, kimi)}

"""`answer` at questions and plans on each real agent, judged by what the scripted model received."""

import json
import re
from pathlib import Path

from agents import claude, codex, kimi
from answering import ARRIVED_REASON, NARROW, REASON, answer, open_box, provoke, reaches_model, refused
from helpers import Json, write
from model import Reply
from scene import Scene
from sending import (
    asks_to_run,
    has_tools,
    launch,
    on_each,
    peek,
    session,
    wait_for_state,
)

LABELS = ["Euro", "Dollar of the United States of America", "Yen"]
PLAN = "# Tax\n\n" + "".join(f"{number}. Step number {number} of the plan.\n" for number in range(1, 50))


def greet(scene: Scene) -> None:
    """A first turn. After it Codex goes into Plan mode, in which alone it asks questions."""
    provoke(scene)
    wait_for_state("done")
    if scene.agent is codex:
        scene.term.press("shift-tab")
        scene.term.wait_for("Plan mode")


def asks(scene: Scene, *questions: tuple[str, bool], about: str = "as the shop has them") -> Json:
    """Opens a box with these questions, each with whether it is a multiple choice."""
    options = [{"label": label, "description": f"Prices in {label}, {about}"} for label in LABELS]
    asked = []
    for number, (text, is_multiple) in enumerate(questions):
        own = {claude: {"multiSelect": is_multiple}, codex: {"id": f"q{number}"}, kimi: {"multi_select": is_multiple}}
        asked.append({"question": text, "header": f"Part {number}", "options": options, **own[scene.agent]})
    tool = "request_user_input" if scene.agent is codex else "AskUserQuestion"
    provoke(scene, Reply(tools=[(tool, {"questions": asked})]))
    return open_box(scene, "question", *(text for text, _ in questions), *LABELS)


def answered(scene: Scene, *words: str, gives: list[str]) -> None:
    """The tool's result must name just these of the labels and the text, in this order."""
    count = len(scene.model.requests)
    answer(scene, *words)
    wait_for_state("done")
    request = next(request for request in reversed(scene.model.requests[count:]) if has_tools(request))
    entries = request.get("messages") or request["input"]
    is_result = re.compile('tool_result|"role": "tool"|function_call_output').search
    result = [text for text in (json.dumps(entry, ensure_ascii=False) for entry in entries) if is_result(text)][-1]
    if scene.agent is codex:
        # Its answers come in any order, under their questions' ids.
        result = json.dumps(json.loads(json.loads(result)["output"]), sort_keys=True)
    named = re.findall("|".join([*LABELS, "1 my own words"]), result)
    scene.expect(named == gives, f"{words} arrived as {result[:400]}")


def questions(scene: Scene, **options: object) -> None:
    """One, several, a multiple choice, and free text."""
    launch(scene, **options)
    greet(scene)
    euro, dollar, yen = LABELS
    own = "1 my own words"
    one = ("Which currency should the totals of the cart use?", False)
    box = asks(scene, one)
    scene.expect([option["label"] for option in box["options"]][:3] == LABELS, f"the options are {box['options']}")
    refused(
        scene,
        ("5", "no option 5"),
        ("1,2", "one option"),
        ("1", "2", "1 question"),
        ("yes", "no option"),
        ("4", "needs --text"),
        ("1", "--text", own, "no question is left"),
    )
    answered(scene, "2", gives=[dollar])
    asks(scene, one)
    answered(scene, "--text", f"{own}\n/clear \\", gives=[own])

    several = ("Which first?", False), ("Which second?", False), ("Which third?", False)
    asks(scene, *several)
    refused(scene, ("1", "2", "3 question"), ("1", "2", "7", "no option 7"))
    answered(scene, "3", "1", "2", gives=[yen, euro, dollar])
    asks(scene, *several)
    answered(scene, "1", "4", "3", "--text", own, gives=[euro, own, yen])

    if scene.agent is not codex:
        asks(scene, ("Which are taken?", True))
        answered(scene, "1,3", gives=[euro, yen])
        asks(scene, ("Which are taken?", True), ("Which is shown?", False))
        answered(scene, "2,4", "1", "--text", own, gives=[dollar, own, euro])
    asks(scene, one)
    answer(scene, "no")
    wait_for_state("done", "idle")
    scene.expect(not peek()["draft"], "a key went to the composer")


def narrow_questions(scene: Scene) -> None:
    questions(scene, **NARROW)


def tall_question(scene: Scene) -> None:
    """The options do not all fit on the screen."""
    launch(scene, **NARROW)
    greet(scene)
    about = "as the shop has them today, " * 7
    box = asks(scene, ("Which currency?", False), about=about)
    scene.expect([option["label"] for option in box["options"]][:3] == LABELS, f"the options are {box['options']}")
    answered(scene, "1", gives=LABELS[:1])
    asks(scene, ("Which currency?", False), about=about)
    answered(scene, "3", gives=LABELS[2:])
    asks(scene, ("Which currency?", False), about=about)
    answered(scene, "--text", "1 my own words", gives=["1 my own words"])


def propose(scene: Scene) -> Json:
    """Opens the box for a plan that is larger than the screen."""
    if scene.agent is codex:
        provoke(scene, Reply(f"<proposed_plan>\n{PLAN}</proposed_plan>"))
    else:
        paths = re.findall(r"/[\w/.-]+/plans/[\w-]+\.md", json.dumps(scene.model.requests))
        write(Path(paths[-1]), PLAN)
        provoke(scene, Reply(tools=[("ExitPlanMode", {})]))
    return open_box(scene, "plan", PLAN.strip())


def plan(scene: Scene, **options: object) -> None:
    """Refused, sent back with words, and accepted."""
    flags = {claude: ["--permission-mode", "plan"], codex: [], kimi: ["--plan"]}
    launch(scene, *flags[scene.agent], **options)
    greet(scene)
    propose(scene)
    answer(scene, "no")
    propose(scene)
    answer(scene, "no", "--text", REASON)
    reaches_model(scene, ARRIVED_REASON)
    propose(scene)
    scene.expect(session()["mode"] == "plan", "a refusal left Plan mode")
    scene.model.script(asks_to_run(scene, "touch built"))
    answer(scene, "yes")
    # The mode that follows is no freer, so a command still asks.
    open_box(scene, "permission", "touch built")
    scene.expect(session()["mode"] in ("default", "manual", "workspace-write"), f"the mode is {session()['mode']}")


def narrow_plan(scene: Scene) -> None:
    plan(scene, **NARROW)


SCENARIOS = on_each(questions, narrow_questions, tall_question, plan, narrow_plan)

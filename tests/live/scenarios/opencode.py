"""OpenCode on its own: turns, boxes, subagents, limits, errors and look-alikes."""

import os
import signal

from agents.opencode import (
    DONE, FAKE_BOX, PROMPT, QUESTION, RUN_BOX, START_UP, STORY, answer, ask, bash, ended, error, exited, interrupt,
    ready, see, working,
)
from model import Reply

SCENARIOS = {}
TIMEOUT_SECONDS = 240


def scenario(function):
    SCENARIOS[function.__name__] = function
    return function


@scenario
def fresh_start(scene):
    ready(scene, hold=14)


@scenario
def plain_turn(scene):
    ask(scene, Reply(STORY + "\n\n" + DONE, think=4, stream=6))
    working(scene)
    see(scene, "The total is", "working")
    ended(scene)


@scenario
def permission_approved(scene):
    ask(scene, bash("sleep 8; touch built"), Reply(DONE))
    answer(scene, RUN_BOX, "permission", "enter")
    working(scene, 5)
    ended(scene)


@scenario
def permission_refused(scene):
    """A refusal ends the turn, with no error and no word on the screen."""
    ask(scene, bash("make deploy"))
    answer(scene, RUN_BOX, "permission", "esc")
    ended(scene, "make deploy", "cancelled")


@scenario
def question_answered(scene):
    ask(scene, Reply(tools=[("question", {"questions": [QUESTION]})]), Reply(DONE, think=4))
    answer(scene, "esc dismiss", "question", "enter")
    working(scene)
    ended(scene)


@scenario
def esc_streaming(scene):
    ask(scene, Reply(STORY, stream=20))
    see(scene, "The total is", "working")
    interrupt(scene)
    ended(scene, "· interrupted", "cancelled")


@scenario
def esc_tool(scene):
    ask(scene, bash("sleep 30"), config={"permission": {}})
    see(scene, "sleep 30", "working")
    interrupt(scene)
    ended(scene, "sleep 30", "cancelled")


@scenario
def subagent(scene):
    """The subagent's session goes idle while the main turn still has nine seconds to go."""
    task = {"description": "Count lines", "prompt": "Count the lines of cart.py", "subagent_type": "general"}
    ask(scene, Reply(tools=[("task", task)], when=PROMPT), Reply(DONE, think=9, when=PROMPT), Reply(STORY, think=4))
    see(scene, "General Task", "working")
    see(scene, "✓ General Task", "working", 6)
    ended(scene)


@scenario
def limit_five_hours(scene):
    """The turn does not end at a limit: it sleeps until the reset, and would then try again."""
    plan = {"workspace": "wrk_made_up", "limitName": "5 hour"}
    ask(scene, error(429, "GoUsageLimitError", "Usage limit reached", {"retry-after": "7200"}, metadata=plan))
    working(scene)
    see(scene, "It will reset in 2 hours", "limit", 7, resets_in=7200)


@scenario
def api_error_recovers(scene):
    """The same retry status as at a limit, but no limit."""
    busy = [error(503, "server_error", "The engine is busy", {"retry-after": "3"}, think=0, repeat=False) for _ in range(2)]
    ask(scene, *busy, Reply(DONE))
    see(scene, "retrying", "working", 4)
    ended(scene)


@scenario
def api_error_fatal(scene):
    ask(scene, error(400, "invalid_request_error", "The request is malformed"))
    working(scene)
    ended(scene, "The request is malformed", "failed")


@scenario
def auto_approved(scene):
    """Under --auto the agent still asks, and answers itself."""
    scene.start("--auto").wait_for("Build auto ·", START_UP)
    scene.truth("ready", 3)
    scene.model.script(bash("sleep 4"), Reply(DONE))
    scene.term.submit(PROMPT)
    see(scene, "sleep 4", "working")
    ended(scene)


@scenario
def fake_box_finished(scene):
    ask(scene, Reply(FAKE_BOX))
    ended(scene, "enter confirm")


@scenario
def crash(scene):
    ask(scene, Reply(DONE, think=20))
    working(scene)
    os.kill(scene.agent_pid(), signal.SIGKILL)
    exited(scene, "crashed")


@scenario
def exit_command(scene):
    term = ask(scene, Reply(DONE))
    ended(scene)
    term.submit("/exit")
    exited(scene)

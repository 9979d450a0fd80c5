"""Copilot CLI on its own: turns, boxes, workers, limits, errors and look-alikes."""

import os
import signal
import subprocess

from agents.copilot import (
    AT_REST, CANCELLED, DONE, FAKE_BOX, MONTH, PLAN_BOX, PROMPT, QUESTION, RUN_BOX, START_UP, STORY, WEEK, answer,
    ask, bash, ended, error, exited, interrupt, plan, ready, see, working,
)
from model import Reply

SCENARIOS = {}


def scenario(function):
    SCENARIOS[function.__name__] = function
    return function


@scenario
def fresh_start(scene):
    ready(scene, hold=14)


@scenario
def folder_trust(scene):
    scene.start(trusted=False).wait_for("Do you trust", START_UP)
    answer(scene, "Do you trust", "dialog", "enter")
    see(scene, AT_REST, "ready", 4)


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
    """Esc in the box ends the turn, and no hook says so."""
    ask(scene, bash("make deploy"))
    answer(scene, RUN_BOX, "permission", "esc")
    ended(scene, CANCELLED, "cancelled")


@scenario
def question_answered(scene):
    ask(scene, Reply(tools=[("ask_user", QUESTION)]), Reply(DONE, think=4))
    answer(scene, "Copilot needs information", "question", "enter")
    working(scene)
    ended(scene)


@scenario
def plan_approved(scene):
    ask(scene, plan(), Reply(DONE, think=4), args=["--plan"])
    answer(scene, PLAN_BOX, "plan", "2")
    working(scene)
    ended(scene)


@scenario
def background_command(scene):
    """Its end starts a turn, which no prompt does."""
    ask(scene, bash("sleep 9", mode="async"), Reply("It runs."), Reply(DONE), args=["--allow-all-tools"])
    see(scene, "Waiting for background shells", "working", 4)
    ended(scene)


@scenario
def esc_streaming(scene):
    ask(scene, Reply(STORY, stream=20))
    see(scene, "The total is", "working")
    interrupt(scene)


@scenario
def esc_tool(scene):
    ask(scene, bash("sleep 30"), args=["--allow-all-tools"])
    see(scene, "sleep 30", "working", 3)
    interrupt(scene)


@scenario
def subagent(scene):
    """The subagent's own Stop hook comes while the main turn still has nine seconds to go."""
    task = {"name": "count", "description": "Count lines", "prompt": "Count the lines of cart.py"}
    call = Reply(tools=[("task", {**task, "agent_type": "general-purpose"})], when=PROMPT)
    ask(scene, call, Reply(DONE, think=9, when=PROMPT), Reply("Two lines.", think=4))
    see(scene, "General-purpose", "working")
    see(scene, "Two lines", "working", 6)
    ended(scene)


def dies(reply, truth):
    def run(scene):
        ask(scene, reply)
        working(scene)
        ended(scene, f"✗ {reply.status} ", truth)

    return run


SCENARIOS.update(
    limit_weekly=dies(error(429, "user_weekly_rate_limited", WEEK, headers={"retry-after": "7200"}), "limit"),
    limit_credits=dies(error(402, "quota_exceeded", MONTH), "limit"),
    api_error_fatal=dies(error(400, "invalid_request_error", "The request is malformed"), "failed"),
)


@scenario
def fake_box_finished(scene):
    ask(scene, Reply(FAKE_BOX))
    ended(scene, "enter to select")


@scenario
def crash(scene):
    """The npm command is a launcher; the agent is its child."""
    ask(scene, Reply(DONE, think=20))
    working(scene)
    pid = scene.agent_pid()
    inner = subprocess.check_output(["pgrep", "-P", str(pid), "-f", "copilot-linux"], text=True)
    os.kill(int(inner), signal.SIGKILL)
    exited(scene, "crashed")


@scenario
def exit_command(scene):
    term = ask(scene, Reply(DONE))
    ended(scene)
    term.submit("/exit")
    exited(scene)

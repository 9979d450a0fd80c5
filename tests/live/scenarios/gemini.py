"""Gemini CLI on its own: turns, boxes, subagents, limits, errors and look-alikes."""

import os
import signal
import subprocess

from agents.gemini import (
    COMPOSER, DONE, FAKE_BOX, PROMPT, QUESTION, RUN_BOX, START_UP, STORY, answer, ask, ended, error, exited, ready,
    see, shell, submit, working,
)
from model import Reply

SCENARIOS = {}
TIMEOUT_SECONDS = 300


def scenario(function):
    SCENARIOS[function.__name__] = function
    return function


@scenario
def fresh_start(scene):
    ready(scene, hold=14)


@scenario
def folder_trust(scene):
    """Trusting the folder restarts the inner process, which draws its composer under the old box."""
    scene.start(trusted=False).wait_for("Do you trust", START_UP)
    scene.truth("dialog", 3)
    scene.term.press("enter")
    scene.term.wait_for(COMPOSER, START_UP)
    scene.truth("ready", 4)


@scenario
def plain_turn(scene):
    ask(scene, Reply(STORY + "\n\n" + DONE, think=4, stream=6))
    working(scene)
    see(scene, "The total is", "working")
    ended(scene)


@scenario
def permission_approved(scene):
    ask(scene, shell("sleep 8; touch built"), Reply(DONE))
    answer(scene, RUN_BOX, "permission", "enter")
    working(scene, 5)
    ended(scene)


@scenario
def permission_refused(scene):
    """A refusal ends the turn, and no hook says so."""
    ask(scene, shell("make deploy"))
    answer(scene, RUN_BOX, "permission", "3")
    ended(scene, "Request cancelled", "cancelled")


@scenario
def question_answered(scene):
    ask(scene, Reply(tools=[("ask_user", {"questions": [QUESTION]})]), Reply(DONE, think=4))
    answer(scene, "Enter to select", "question", "enter")
    working(scene)
    ended(scene)


@scenario
def esc_streaming(scene):
    term = ask(scene, Reply(STORY, stream=20))
    see(scene, "The total is", "working")
    term.press("esc")
    ended(scene, "Request cancelled", "cancelled")


@scenario
def esc_tool(scene):
    term = ask(scene, shell("sleep 30"), args=["--yolo"])
    see(scene, "Shell sleep 30", "working")
    term.press("esc")
    ended(scene, "Request cancelled", "cancelled")


@scenario
def subagent(scene):
    """The subagent ends while the main turn still has nine seconds to go."""
    task = Reply(tools=[("invoke_agent", {"agent_name": "generalist", "prompt": "Count the lines of cart.py"})], when=PROMPT)
    read = Reply(tools=[("read_file", {"file_path": "cart.py"})], think=3)
    report = Reply(tools=[("complete_task", {"result": {"response": "Two lines."}})], think=2)
    ask(scene, task, Reply(DONE, think=9, when=PROMPT), read, report, args=["--yolo"])
    see(scene, "Running Agent", "working")
    see(scene, "Agent Completed", "working", 6)
    ended(scene)


def limited(scene, refusal, resets_in=None):
    """A limit first opens a box, with the turn still open; its last choice, Stop, ends the turn."""
    ask(scene, refusal)
    working(scene)
    answer(scene, r"\d\. Stop", "limit", "up", "enter", resets_in=resets_in)
    ended(scene, "API Error", "limit", resets_in=resets_in)


@scenario
def limit_daily(scene):
    quota = {"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier"}]}
    limited(scene, error(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota.", QuotaFailure=quota))


@scenario
def limit_with_reset(scene):
    """Only the box names the time of day."""
    cause = {"reason": "QUOTA_EXHAUSTED", "domain": "cloudcode-pa.googleapis.com"}
    refusal = error(429, "RESOURCE_EXHAUSTED", "Your quota will reset after 2h0m0s.", ErrorInfo=cause, RetryInfo={"retryDelay": "7200s"})
    limited(scene, refusal, resets_in=7200)


@scenario
def api_error_fatal(scene):
    """The AfterAgent hook comes as after any turn."""
    ask(scene, error(400, "INVALID_ARGUMENT", "The request is malformed"))
    working(scene)
    ended(scene, "API Error", "failed")


@scenario
def fake_box_finished(scene):
    ask(scene, Reply(FAKE_BOX))
    ended(scene, "suggest changes")


@scenario
def crash(scene):
    """The command is a launcher; the agent is its child."""
    ask(scene, Reply(DONE, think=20))
    working(scene)
    pid = scene.agent_pid()
    inner = subprocess.run(["pgrep", "-P", str(pid), "node"], capture_output=True, text=True).stdout.split()
    os.kill(int(inner[0]) if inner else pid, signal.SIGKILL)
    exited(scene, "crashed")


@scenario
def exit_command(scene):
    term = ask(scene, Reply(DONE))
    ended(scene)
    submit(term, "/quit")
    exited(scene)


@scenario
def plan_then_edit(scene):
    """A plan that is accepted by hand leaves plan mode, so the edit asks."""
    draft = Reply(tools=[("write_file", {"file_path": "tax.md", "content": "# Plan\n1. Add tax\n2. Test it\n"})])
    offer = Reply(tools=[("exit_plan_mode", {"plan_filename": "tax.md"})])
    edit = Reply(tools=[("write_file", {"file_path": "tax.py", "content": "RATE = 19\n"})], think=2)
    ask(scene, draft, offer, edit, Reply(DONE), args=["--approval-mode", "plan"])
    answer(scene, "manually accept edits", "plan", "2")
    answer(scene, "Apply this change", "permission", "1")
    ended(scene)


@scenario
def narrow_true_colour(scene):
    """Half blocks frame each prompt, and the rows around the composer wrap."""
    options = {"cols": 40, "rows": 24, "env": {"COLORTERM": "truecolor"}}
    ask(scene, shell("touch built"), Reply(DONE, think=3), **options)
    answer(scene, RUN_BOX, "permission", "1")
    working(scene, 1.5)
    ended(scene)


@scenario
def clear(scene):
    term = ask(scene, Reply(DONE), Reply("The cart is tidy."))
    ended(scene)
    submit(term, "/model")
    answer(scene, "Select Model", "dialog", "esc")
    submit(term, "/clear")
    term.wait_for(DONE, gone=True)
    see(scene, COMPOSER, "ready")
    submit(term, "Tidy up")
    ended(scene, "is tidy")


@scenario
def background_command(scene):
    ask(scene, shell("sleep 12", is_background=True), Reply(DONE), args=["--yolo"])
    scene.term.wait_for(DONE)
    see(scene, "1 Background process", "working", 4)
    scene.term.wait_for("1 Background process", gone=True)
    ended(scene)

"""Kimi Code on its own: turns, boxes, workers, limits, errors and look-alikes."""

import os
import signal
import time

from agents.kimi import (
    BALANCE, COMPOSER, CYCLE, DONE, FAKE_BOX, FAKE_LIMIT, FIVE_HOURS, PLAN_FILE, PROMPT, QUESTION, RUN_BOX, STORY,
    WEEK, answer, ask, bash, delegate, ended, error, exited, permission_approved, ready, see, working, write,
)
from model import Reply

SCENARIOS = {}


def scenario(function):
    SCENARIOS[function.__name__] = function
    return function


scenario(permission_approved)


@scenario
def fresh_start(scene):
    scene.start()
    see(scene, COMPOSER, "ready", 14)


@scenario
def plain_turn(scene):
    ask(scene, Reply(STORY + "\n\n" + DONE, think=4, stream=4))
    working(scene)
    see(scene, "Working…", "working")
    ended(scene)


@scenario
def permission_refused(scene):
    """A refusal does not end the turn: the model is told and goes on."""
    ask(scene, bash("make deploy"), Reply("Then I leave it undeployed.", think=4))
    answer(scene, RUN_BOX, "permission", "3")
    working(scene)
    ended(scene, "undeployed")


@scenario
def edit_permission(scene):
    """Edits inside a git project need no approval, so this one is outside."""
    write(scene.home / "rates.txt", "tax = 0\n")
    edit = {"path": str(scene.home / "rates.txt"), "old_string": "tax = 0", "new_string": "tax = 19"}
    ask(scene, Reply(tools=[("Edit", edit)]), Reply(DONE, think=4))
    answer(scene, "▶ 1. Approve once", "permission", "enter")
    working(scene)
    ended(scene)


def question(scene, *keys):
    ask(scene, Reply(tools=[("AskUserQuestion", {"questions": [QUESTION]})]), Reply(DONE, think=4))
    answer(scene, r"\[1\] Standard", "question", *keys)
    working(scene)
    ended(scene)


@scenario
def question_answered(scene):
    question(scene, "enter", "enter")


@scenario
def question_cancelled(scene):
    """Esc dismisses the question only; the model goes on."""
    question(scene, "esc")


def plan(scene, key):
    draft = Reply(tools=[("Write", {"path": PLAN_FILE, "content": "# Tax\n\n1. Add a rate.\n2. Apply it.\n"})])
    ask(scene, draft, Reply(tools=[("ExitPlanMode", {})]), Reply(DONE, think=4), args=["--plan"])
    answer(scene, "▶ Ready to build with this plan", "plan", key)


@scenario
def plan_approved(scene):
    plan(scene, "1")
    working(scene)
    ended(scene)


@scenario
def plan_rejected(scene):
    plan(scene, "2")
    ended(scene, "Rejected", "cancelled")


@scenario
def esc_streaming(scene):
    term = ask(scene, Reply(STORY, stream=20))
    see(scene, "Working…", "working")
    term.press("esc")
    ended(scene, "Interrupted by user", "cancelled")


@scenario
def esc_tool(scene):
    term = ask(scene, bash("sleep 30"), args=["--yolo"])
    see(scene, "Running a command", "working")
    term.press("esc")
    ended(scene, "Interrupted by user", "cancelled")


@scenario
def model_picker(scene):
    ready(scene).submit("/model")
    answer(scene, "Select a model", "dialog", "down", "enter")
    scene.truth("ready", 4)


@scenario
def folder_trust(scene):
    scene.start(trusted=False)
    answer(scene, r"Trust this folder\?", "dialog", "enter")
    scene.truth("ready", 4)


@scenario
def subagent(scene):
    """The subagent's own Stop hook comes while the main turn still has nine seconds to go."""
    ask(scene, delegate(), Reply(DONE, think=9, when=PROMPT), Reply(STORY, think=4))
    see(scene, "Agent Running", "working")
    see(scene, "The total is", "working", 7)
    ended(scene)


@scenario
def subagent_background(scene):
    main = Reply("A helper is counting.", when=PROMPT), Reply(DONE, think=1, when=PROMPT)
    ask(scene, delegate(run_in_background=True), *main, Reply(STORY, think=11))
    see(scene, "A helper is counting", "working", 8)
    ended(scene)


@scenario
def subagent_permission(scene):
    ask(scene, delegate(), Reply(DONE, when=PROMPT), bash("sleep 4; touch counted"), Reply(STORY))
    answer(scene, RUN_BOX, "permission", "enter")
    working(scene)
    ended(scene)


@scenario
def subagent_background_permission(scene):
    """The box opens after the main turn has ended."""
    main = Reply("A helper is counting.", when=PROMPT), Reply(DONE, think=1, when=PROMPT)
    late = Reply(tools=bash("sleep 4; touch counted").tools, think=5)
    ask(scene, delegate(run_in_background=True), *main, late, Reply(STORY))
    see(scene, "A helper is counting", "working")
    answer(scene, RUN_BOX, "permission", "enter")
    scene.truth("working", 2)
    ended(scene)


@scenario
def subagent_fails(scene):
    """The subagent's StopFailure is not the session's."""
    failure = error(400, "invalid_request_error", "The request is malformed", think=2)
    ask(scene, delegate(), Reply(DONE, think=7, when=PROMPT), failure)
    working(scene, 7)
    ended(scene)


@scenario
def background_shell(scene):
    build = bash("sleep 11", description="Build", run_in_background=True)
    ask(scene, build, Reply("The build is running."), Reply(DONE, think=1), args=["--yolo"])
    see(scene, "The build is running", "working", 8)
    ended(scene)


@scenario
def old_server(scene):
    server = bash("sleep 170", description="Serve", run_in_background=True)
    term = ask(scene, server, Reply("It runs. Which colour?"), Reply(DONE, think=3), args=["--yolo"])
    ended(scene, "Which colour", "working")
    term.submit("Make it red")
    ended(scene)


@scenario
def wakeup(scene):
    again = "CronCreate", {"cron": "0 3 * * *", "prompt": "Watch the deploy", "recurring": True}
    ask(scene, Reply(tools=[again]), Reply("Nothing new yet."), args=["--auto"])
    ended(scene, "Nothing new yet", "scheduled")


@scenario
def picker_in_turn(scene):
    term = ask(scene, Reply(DONE, think=10))
    working(scene)
    term.submit("/model")
    see(scene, "Select a model", "working", 3)
    term.press("esc")
    ended(scene)


def dies(reply, truth):
    def run(scene):
        ask(scene, reply)
        working(scene)
        ended(scene, r"Error: \[", truth)

    return run


FATAL = {"think": 4, "repeat": True}
SCENARIOS.update(
    limit_five_hours=dies(error(403, "access_terminated_error", FIVE_HOURS, **FATAL), "limit"),
    limit_weekly=dies(error(403, "access_terminated_error", WEEK, **FATAL), "limit"),
    limit_billing_cycle=dies(error(403, "access_terminated_error", CYCLE, **FATAL), "limit"),
    limit_balance=dies(error(429, "exceeded_current_quota_error", BALANCE, **FATAL), "limit"),
    api_error_fatal=dies(error(400, "invalid_request_error", "The request is malformed", **FATAL), "failed"),
    api_error_auth=dies(error(401, "invalid_authentication_error", "Invalid Authentication", **FATAL), "failed"),
)


@scenario
def limit_after_retries(scene):
    """As a 429 the limit is retried first; three attempts stand in for the default ten."""
    refusal = error(429, "rate_limit_reached_error", FIVE_HOURS, headers={"retry-after": "3"}, repeat=True)
    ask(scene, refusal, config="\n[loop_control]\nmax_attempts_per_step = 3\n")
    see(scene, "Retrying", "working", 4)
    ended(scene, r"Error: \[", "limit")


@scenario
def api_error_recovers(scene):
    busy = [error(503, "server_error", "The engine is overloaded", headers={"retry-after": "3"}) for _ in range(2)]
    ask(scene, *busy, Reply(DONE))
    see(scene, "Retrying", "working", 4)
    ended(scene)


@scenario
def compact(scene):
    term = ask(scene, Reply(DONE), Reply("We added tax to the cart.", think=4))
    ended(scene)
    term.submit("/compact")
    see(scene, "Compacting context", "working")
    ended(scene, "Compaction complete")


@scenario
def clear(scene):
    term = ask(scene, Reply(DONE), Reply("The cart has two lines.", think=4))
    ended(scene)
    term.submit("/clear")
    see(scene, "Started a new session", "ready", 3)
    term.submit("How long is the cart?")
    working(scene)
    ended(scene, "two lines")


@scenario
def queued_prompt(scene):
    term = ask(scene, Reply(DONE, think=6), Reply("The tests pass.", think=4))
    working(scene)
    term.submit("Then run the tests")
    see(scene, "to edit", "working", 5)
    ended(scene, "The tests pass")


def prints(text, pattern, goes_on):
    def run(scene):
        if goes_on:
            ask(scene, Reply(text, bash("sleep 8").tools), Reply(DONE), args=["--yolo"])
            see(scene, pattern, "working", 6)
            ended(scene)
        else:
            ask(scene, Reply(text))
            ended(scene, pattern)

    return run


SCENARIOS.update(
    fake_box_working=prints(FAKE_BOX, "↵ confirm", goes_on=True),
    fake_box_finished=prints(FAKE_BOX, "↵ confirm", goes_on=False),
    fake_limit_working=prints(FAKE_LIMIT, "usage limit", goes_on=True),
    fake_limit_finished=prints(FAKE_LIMIT, "usage limit", goes_on=False),
)


@scenario
def narrow_permission(scene):
    command = "sleep 4; echo 'a command line that is much too long for fifty columns' > built"
    ask(scene, bash(command), Reply(DONE), cols=50)
    answer(scene, RUN_BOX, "permission", "enter")
    working(scene)
    ended(scene)


@scenario
def resize_permission(scene):
    term = ask(scene, bash("sleep 4; touch built"), Reply(DONE))
    see(scene, RUN_BOX, "permission")
    term.resize(60, 20)
    time.sleep(0.5)
    answer(scene, RUN_BOX, "permission", "enter")
    working(scene)
    ended(scene)


@scenario
def fullscreen_permission(scene):
    ask(scene, bash("sleep 4; touch built"), Reply(DONE), env={"KIMI_CODE_TUI_FULL_SCREEN": "1"})
    answer(scene, RUN_BOX, "permission", "enter")
    working(scene)
    ended(scene)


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


@scenario
def exit_ctrl_c(scene):
    term = ask(scene, Reply(DONE))
    ended(scene)
    term.press("ctrl-c", "ctrl-c")
    exited(scene)


@scenario
def exit_ctrl_d(scene):
    """With no prompt there is no session, and so not one hook."""
    ready(scene).press("ctrl-d", "ctrl-d")
    exited(scene)

"""Claude Code on its own: turns, boxes, workers, limits, errors and look-alikes."""

import json
import os
import re
import signal
import time

from agents.claude import (
    BUSY, COMPOSER, DONE, FAKE_BOX, FAKE_LIMIT, IN_SUBAGENT, PERMISSION, QUESTION, REVIEW, ask, asks, boot, error,
    finish, leave, rejection, runs, see,
)
from model import Reply

SCENARIOS = {}


def scenario(function):
    SCENARIOS[function.__name__] = function
    return function


def variants(**cases):
    """Register one scenario per keyword, whose value holds the function's extra arguments."""
    def register(function):
        for name, options in cases.items():
            SCENARIOS[name] = lambda scene, options=options: function(scene, **options)
    return register


@scenario
def fresh_start(scene):
    boot(scene)
    scene.truth("ready", 7)


@variants(plain_turn={}, plain_turn_no_reports={"status_reports": False}, plain_turn_inline={"settings": {"tui": "default"}})
def plain_turn(scene, **options):
    boot(scene, **options)
    ask(scene, Reply("Adding it up.\n" * 6 + DONE.text, think=3.5, stream=3.5))
    see(scene, BUSY, "working")
    see(scene, "Adding it up", "working")
    finish(scene)


@variants(permission_approved={}, permission_approved_no_reports={"status_reports": False},
          permission_approved_inline={"settings": {"tui": "default"}}, permission_narrow={"cols": 50})
def permission_approved(scene, **options):
    term = boot(scene, **options)
    ask(scene, Reply("Running the checks.", [asks(7)]), DONE)
    see(scene, PERMISSION, "permission", 7)
    term.press("enter")
    see(scene, BUSY, "working", 5)
    finish(scene)


@variants(permission_refused={"keys": ["up", "enter"]}, permission_escaped={"keys": ["esc"]})
def permission_refused(scene, keys):
    term = boot(scene)
    ask(scene, Reply(tools=[asks()]))
    see(scene, PERMISSION, "permission")
    term.press(*keys)
    see(scene, "Interrupted", "cancelled", 7)


@scenario
def permission_resized(scene):
    term = boot(scene)
    ask(scene, Reply(tools=[asks()]), DONE)
    see(scene, PERMISSION, "permission")
    for size in (60, 20), (120, 40):
        term.resize(*size)
        time.sleep(1)
        see(scene, PERMISSION, "permission")
    term.press("enter")
    finish(scene)


@scenario
def permission_twice(scene):
    term = boot(scene)
    ask(scene, Reply(tools=[asks(0.1), asks(0.2)]), DONE)
    for seconds in "0.1", "0.2":
        see(scene, rf"╌\n.*sleep\({seconds}\)[\s\S]*{PERMISSION}", "permission")
        term.press("enter")
    finish(scene)


@scenario
def edit_permission(scene):
    term = boot(scene)
    path = str(scene.project / "cart.py")
    edit = {"file_path": path, "old_string": "sum(items)", "new_string": "round(sum(items), 2)"}
    ask(scene, Reply(tools=[("Read", {"file_path": path})]), Reply(tools=[("Edit", edit)]), DONE)
    see(scene, PERMISSION, "permission")
    term.press("enter")
    finish(scene)


@scenario
def tool_fails(scene):
    boot(scene)
    ask(scene, Reply(tools=[("Bash", {"command": "ls missing", "description": "List it"})]), Reply(DONE.text, think=4))
    see(scene, BUSY, "working")
    finish(scene)


@scenario
def question_answered(scene):
    term = boot(scene)
    ask(scene, Reply(tools=[QUESTION]), Reply(DONE.text, think=4))
    see(scene, "enter to select", "question", 7)
    term.press("enter")
    see(scene, BUSY, "working")
    finish(scene)


@scenario
def question_cancelled(scene):
    term = boot(scene)
    ask(scene, Reply(tools=[QUESTION]))
    see(scene, "enter to select", "question")
    term.press("esc")
    see(scene, "Declined to answer", "cancelled", 7)


@variants(plan_approved={"approve": True}, plan_rejected={"approve": False})
def plan(scene, approve):
    term = boot(scene, "--permission-mode", "plan")
    ask(scene, Reply(tools=[runs(2)], think=3))
    see(scene, BUSY, "working")
    path = re.search(r"/[\w/.]+/plans/[\w-]+\.md", json.dumps(scene.model.requests))[0]
    write = ("Write", {"file_path": path, "content": "# Plan\n\n1. Round the total.\n"})
    scene.model.script(Reply(tools=[write]), Reply(tools=[("ExitPlanMode", {})]), Reply(DONE.text, think=4))
    see(scene, r"❯ 1\. Yes", "plan", 7)
    if approve:
        term.press("down", "enter")
        see(scene, BUSY, "working")
        finish(scene)
    else:
        term.press("esc")
        see(scene, COMPOSER, "cancelled", 7, idle=True)


@variants(esc_streaming={"reply": Reply("Adding it up.\n" * 30, stream=30), "shown": "Adding it up"},
          esc_before_reply={"reply": Reply(DONE.text, think=30), "shown": BUSY},
          esc_tool={"reply": Reply(tools=[runs(30)]), "shown": "sleep 29"})
def escape(scene, reply, shown):
    term = boot(scene)
    ask(scene, reply)
    see(scene, shown, "working")
    term.press("esc")
    see(scene, COMPOSER, "cancelled", 7, idle=True)


@scenario
def model_picker(scene):
    term = boot(scene)
    term.submit("/model")
    see(scene, "Select model", "dialog", 3)
    term.press("esc")
    see(scene, "Kept model", "ready", 4)


@scenario
def folder_trust(scene):
    term = scene.start(trusted=False)
    see(scene, "trust this folder", "dialog", 3)
    term.press("down", "enter")
    term.wait_for(COMPOSER)
    time.sleep(1)
    scene.truth("ready", 4)


@scenario
def subagent_foreground(scene):
    boot(scene, env={"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"})  # otherwise every subagent runs in the background
    ask(scene, Reply(tools=[runs(6)], when=IN_SUBAGENT), Reply("No faults.", when=IN_SUBAGENT),
        Reply(tools=[REVIEW]), DONE)
    see(scene, "Review the cart", "working", 4)
    finish(scene)


@scenario
def subagent_background(scene):
    boot(scene)
    ask(scene, Reply(tools=[runs(12)], when=IN_SUBAGENT), Reply("No faults.", when=IN_SUBAGENT),
        Reply(tools=[REVIEW]), Reply("The review is under way."), DONE)
    see(scene, "under way", "working", 8)
    finish(scene)


@variants(subagent_permission={"key": "enter"}, subagent_permission_refused={"key": "esc"})
def subagent_permission(scene, key):
    term = boot(scene)
    ask(scene, Reply(tools=[asks(3)], think=2, when=IN_SUBAGENT), Reply("No faults.", think=5, when=IN_SUBAGENT),
        Reply(tools=[REVIEW]), Reply("The review is under way."), DONE)
    see(scene, PERMISSION, "permission", 7)
    term.press(key)
    see(scene, COMPOSER, "working", 3)
    finish(scene)


@scenario
def background_shell(scene):
    boot(scene)
    ask(scene, Reply(tools=[runs(12, run_in_background=True)]), Reply("The build is under way."), DONE)
    see(scene, "under way", "working", 8)
    finish(scene)


@scenario
def old_server(scene):
    boot(scene)
    ask(scene, Reply(tools=[runs(170, run_in_background=True)]), Reply("It runs. Which colour?"), prompt="Start the server")
    see(scene, "Which colour", "working", 7, idle=True)
    ask(scene, Reply(DONE.text, think=3))
    finish(scene)


@scenario
def wakeup(scene):
    boot(scene)
    again = {"delaySeconds": 120, "reason": "The deploy is slow", "prompt": "/loop watch the deploy", "noop": True}
    ask(scene, Reply(tools=[("ScheduleWakeup", again)]), Reply("Nothing new yet."), prompt="/loop watch the deploy")
    see(scene, "Nothing new yet", "scheduled", 7, idle=True)


@scenario
def own_commands(scene):
    term = boot(scene)
    ask(scene, Reply(DONE.text, think=1), Reply("A basket on wheels.", when="what is a cart"))
    finish(scene)
    term.submit("/rename orders")
    see(scene, "Session renamed", "seen", 7)
    for command in "/help", "/btw what is a cart":
        term.submit(command)
        see(scene, "esc to close", "dialog")
        term.press("esc")
        see(scene, COMPOSER, "seen")


@variants(limit_five_hour={"claim": "five_hour", "reset_in": 6300}, limit_no_reset={"claim": "five_hour"},
          limit_weekly={"claim": "seven_day", "reset_in": 3 * 86400},
          limit_model={"claim": "seven_day_opus", "reset_in": 3 * 86400},
          limit_spend={"claim": "overage", "overage_status": "rejected", "overage_disabled_reason": "org_level_disabled_until"})
def limit(scene, **fields):
    boot(scene, subscription=True)
    ask(scene, rejection(**fields))
    see(scene, "You've hit your", "limit", 6, idle=True)
    scene.truth("limit", resets_in=fields.get("reset_in"))


@scenario
def limit_then_works(scene):
    boot(scene, subscription=True)
    ask(scene, rejection("five_hour"))
    see(scene, "You've hit your", "limit", 3, idle=True)
    ask(scene, Reply(DONE.text, think=1), prompt="Try again")
    finish(scene)


@variants(limit_api_credit={"reply": error(400, "invalid_request_error", "Your credit balance is too low."), "truth": "limit"},
          api_error_fatal={"reply": error(400, "invalid_request_error", "The request is malformed.")},
          api_error_auth={"reply": error(401, "authentication_error", "invalid x-api-key")},
          api_error_retries_spent={"reply": error(500, "api_error", "Internal server error")},
          api_error_throttled={"reply": error(429, "rate_limit_error", "Slow down"), "subscription": True})
def api_error(scene, reply, truth="failed", **options):
    boot(scene, env={"CLAUDE_CODE_MAX_RETRIES": "2"}, **options)
    ask(scene, reply)
    see(scene, "API Error|Credit balance|Invalid API key", truth, 7, idle=True)


@scenario
def api_error_recovers(scene):
    boot(scene)
    ask(scene, *[error(500, "api_error", "Internal server error", False, {"retry-after": 3}) for _ in range(2)], DONE)
    see(scene, "(?i)retrying", "working", 3)
    finish(scene)


@scenario
def compact(scene):
    boot(scene)
    ask(scene, DONE)
    finish(scene)
    ask(scene, Reply("<summary>The cart total was checked.</summary>", think=4), prompt="/compact")
    see(scene, "Compacting", "working")
    see(scene, "Compacted", "finished", idle=True)


@scenario
def clear(scene):
    term = boot(scene)
    ask(scene, DONE)
    finish(scene)
    term.submit("/clear")
    term.wait_for(DONE.text, gone=True)
    time.sleep(0.5)
    scene.truth("ready", 3)
    ask(scene, Reply("A new topic."), prompt="Start on the checkout")
    finish(scene, "A new topic.")


@variants(queued_prompt={"first": Reply("The first part is done.", think=5)}, queued_prompt_in_tool={"first": Reply(tools=[runs(5)])})
def queued_prompt(scene, first):
    term = boot(scene)
    ask(scene, first, Reply(DONE.text, think=5))
    see(scene, BUSY, "working")
    term.submit("Then check the tax")
    scene.truth("working", 5)
    finish(scene)


@variants(fake_box_working={"text": FAKE_BOX, "shown": "tab to amend"}, fake_limit_working={"text": FAKE_LIMIT, "shown": "hit your"})
def fake_while_working(scene, text, shown):
    boot(scene)
    ask(scene, Reply(text, [runs(8)]), DONE)
    see(scene, shown, "working", 6)
    finish(scene)


@variants(fake_box_finished={"text": FAKE_BOX, "shown": "tab to amend"}, fake_limit_finished={"text": FAKE_LIMIT, "shown": "hit your"})
def fake_at_the_end(scene, text, shown):
    boot(scene)
    ask(scene, Reply(text))
    finish(scene, shown)


@scenario
def crash(scene):
    boot(scene)
    ask(scene, Reply(DONE.text, think=30))
    see(scene, BUSY, "working")
    os.kill(scene.agent_pid(), signal.SIGKILL)
    leave(scene, "crashed")


@scenario
def exit_command(scene):
    term = boot(scene)
    ask(scene, DONE)
    finish(scene)
    term.submit("/exit")
    leave(scene, "exited")


@variants(exit_ctrl_c={"key": "ctrl-c"}, exit_ctrl_d={"key": "ctrl-d"})
def exit_key(scene, key):
    boot(scene).press(key, key)
    leave(scene, "exited")

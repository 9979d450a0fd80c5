"""Codex on its own: turns, boxes, workers, limits, errors and look-alikes."""

import os
import signal
import time
from functools import partial

from agents.codex import (
    ASK, ASK_ASYNC, BOX, BUSY, CHILD, COMPOSER, DONE, FAKE_BOX, FAKE_LIMIT, INTERRUPTED, PLAN, SPAWN, WAIT, ask,
    begin, ends, escalated, over_limit, permission_approved, quota, reach_composer, see, shell, turn,
)
from model import Reply

def fresh_start(scene):
    scene.start()
    reach_composer(scene, hold=5)


def folder_trust(scene):
    term = scene.start(trust_folder=False)
    see(scene, r"› 1\. Trust", "dialog", 3)
    term.press("enter")
    reach_composer(scene)


def model_picker(scene):
    term = begin(scene)
    term.submit("/model")
    see(scene, "Select Model", "dialog", 3)
    term.press("enter")
    see(scene, "Select Reasoning Level", "dialog")
    term.press("enter")
    see(scene, "Model changed", "ready", 4)


def plain_turn(scene):
    turn(scene, Reply(DONE, think=3.5, headers=quota(12)))
    see(scene, BUSY, "working")
    see(scene, "Worked for", "finished")


def typing_after_finish(scene):
    term = turn(scene, Reply(DONE))
    see(scene, "Worked for", "finished")
    term.send("And now")
    see(scene, "› And now", "seen", 3)


def permission_refused(scene):
    term = turn(scene, Reply(tools=[escalated("sleep 6")]))
    see(scene, BOX, "permission")
    term.press("esc")
    see(scene, INTERRUPTED, "cancelled", 7)


def permission_edit(scene):
    patch = f"*** Begin Patch\n*** Add File: {scene.home}/notes.md\n+Tidy the cart.\n*** End Patch"
    term = turn(scene, Reply(tools=[("apply_patch", patch)]), Reply(DONE, think=3.5))
    see(scene, BOX, "permission")
    term.press("y")
    see(scene, BUSY, "working")
    see(scene, DONE, "finished")


def permission_auto_reviewed(scene):
    """With "Approve for me", PermissionRequest fires but no box opens."""
    turn(scene, Reply(tools=[escalated("true")]), Reply(DONE), settings='approvals_reviewer = "auto_review"')
    see(scene, "Reviewing approval request", "working", 3)
    see(scene, DONE, "finished")


def permission_resized(scene):
    term = turn(scene, Reply(tools=[escalated("sleep 4")]), Reply(DONE))
    see(scene, BOX, "permission")
    for size in (60, 20), (120, 40):
        term.resize(*size)
        time.sleep(0.5)
        see(scene, BOX, "permission")
    term.press("y")
    see(scene, BUSY, "working")
    see(scene, DONE, "finished")


def question_answered(scene):
    term = turn(scene, Reply(tools=[ASK]), Reply(DONE, think=3.5), plan_mode=True)
    see(scene, "Question 1/1", "question", 3)
    term.press("enter")
    see(scene, BUSY, "working")
    see(scene, DONE, "finished")


def question_cancelled(scene):
    term = turn(scene, Reply(tools=[ASK]), plan_mode=True)
    see(scene, "Question 1/1", "question")
    term.press("esc")
    see(scene, INTERRUPTED, "cancelled", 7)


def async_question_answered(scene):
    term = turn(scene, Reply(tools=[ASK_ASYNC]), Reply(tools=[shell("sleep 6")]), Reply(DONE, think=5))
    see(scene, r"\? 1 question", "working")
    term.press("\x1b[1;2D")  # Shift+Left
    see(scene, "enter submit", "working")
    term.press("enter")
    see(scene, "Re: Which currency", "working")
    see(scene, DONE, "finished")


def async_question_unanswered(scene):
    turn(scene, Reply(tools=[ASK_ASYNC]), Reply(DONE, think=5))
    see(scene, r"\? 1 question", "working", 3)
    see(scene, DONE, "finished")


def plan_approved(scene):
    term = turn(scene, Reply(PLAN, think=3.5), Reply(DONE, think=3.5), plan_mode=True)
    see(scene, BUSY, "working")
    see(scene, "Implement this plan", "plan", 7)
    term.press("enter")
    see(scene, BUSY, "working")
    see(scene, DONE, "finished")


def plan_declined(scene):
    term = turn(scene, Reply(PLAN), plan_mode=True)
    see(scene, "Implement this plan", "plan")
    term.press("esc")
    term.wait_for("Implement this plan", gone=True)
    scene.truth("cancelled", 7)


def esc_streaming(scene):
    term = turn(scene, Reply("".join(f"Step {n} of the tidy-up.\n\n" for n in range(1, 31)), stream=20))
    see(scene, "Step 1 ", "working", 3)
    term.press("esc")
    see(scene, INTERRUPTED, "cancelled", 7)


def esc_tool(scene):
    term = turn(scene, Reply(tools=[shell("sleep 20")]))
    see(scene, "Running sleep", "working")
    term.press("esc")
    see(scene, INTERRUPTED, "cancelled", 7)


def subagent_foreground(scene):
    child = Reply(tools=[shell("sleep 4")], when=CHILD), Reply("Checked.", when=CHILD)
    turn(scene, *child, Reply(tools=[SPAWN]), Reply(tools=[WAIT]), Reply(DONE, think=3.5))
    see(scene, "Started `/root/checker", "working", 3)
    see(scene, "Completed `/root/checker", "working")
    see(scene, DONE, "finished")


def subagent_background(scene):
    turn(scene, Reply("Checked.", think=11, when=CHILD), Reply(tools=[SPAWN]), Reply("The checker is on it."))
    see(scene, "Worked for", "working", 8)
    see(scene, "Completed `/root/checker", "finished")


def subagent_permission(scene):
    child = Reply(tools=[escalated("sleep 4")], think=3.5, when=CHILD), Reply("Checked.", when=CHILD)
    term = turn(scene, *child, Reply(tools=[SPAWN]), Reply(tools=[WAIT]), Reply(DONE))
    see(scene, "Started `/root/checker", "working")
    see(scene, BOX, "permission", 3)
    term.press("y")
    see(scene, BUSY, "working")
    see(scene, DONE, "finished")


def background_shell(scene):
    term = turn(scene, Reply(tools=[shell("sleep 12", yield_time_ms=250)]), Reply("It runs in the background."))
    see(scene, "Worked for", "working", 8)
    term.wait_for("background terminal running", gone=True)
    scene.truth("finished", 7)


def old_server(scene):
    turn(scene, Reply(tools=[shell("sleep 170", yield_time_ms=250)]), Reply("It runs. Which colour?"))
    see(scene, "Worked for", "working", 7)
    ask(scene, Reply(DONE, think=3), prompt="Make it red")
    see(scene, DONE, "finished")


def picker_in_turn(scene):
    term = turn(scene, Reply(DONE, think=10))
    see(scene, BUSY, "working")
    term.submit("/model")
    see(scene, "Select Model", "working", 3)
    term.press("esc")
    see(scene, DONE, "finished")


def side_chat(scene):
    term = turn(scene, Reply("A basket on wheels.", think=1, when="what is a cart"), Reply(DONE, think=14), cols=120)
    see(scene, BUSY, "working")
    term.submit("/side")
    see(scene, "Side chat", "working")
    term.submit("what is a cart")
    see(scene, "A basket on wheels", "working", 3)
    see(scene, DONE, "finished")


def fails(scene, reply, message, truth, resets_in=None):
    turn(scene, reply)
    see(scene, BUSY, "working")
    scene.term.wait_for(message)
    scene.truth(truth, 7, resets_in)


def limit_with_reset(scene):
    fails(scene, over_limit(quota(100), plan_type="plus", resets_at=int(time.time()) + 7200), "usage limit", "limit", 7200)
    ask(scene, Reply(DONE, think=3.5, headers=quota(3)), prompt="Go on")
    see(scene, BUSY, "working")
    see(scene, DONE, "finished")


def limit_reset_in_days(scene):
    fails(scene, over_limit(plan_type="free", resets_at=int(time.time()) + 300000), "usage limit", "limit", 300000)


def limit_without_reset(scene):
    fails(scene, over_limit(plan_type="pro"), "usage limit", "limit")


def limit_reset_in_quota_only(scene):
    fails(scene, over_limit(quota(100), plan_type="team"), "usage limit", "limit", 7200)


def limit_for_model(scene):
    headers = {"x-codex-active-limit": "codex_astra", "x-codex-astra-limit-name": "GPT-6.3-Astra", "x-codex-astra-primary-used-percent": 100}
    fails(scene, over_limit(headers, resets_at=int(time.time()) + 3600), "usage limit for", "limit", 3600)


def limit_spend_cap(scene):
    fails(scene, over_limit({"x-codex-rate-limit-reached-type": "workspace_member_usage_limit_reached"}), "spend cap", "limit")


def limit_credits(scene):
    fails(scene, over_limit({"x-codex-rate-limit-reached-type": "workspace_owner_credits_depleted"}), "■ ", "limit")


def limit_api_quota(scene):
    fails(scene, over_limit(type="insufficient_quota", code="insufficient_quota"), "Quota exceeded", "limit")


def api_throttled(scene):
    fails(scene, over_limit(type="rate_limit_exceeded"), "■ ", "failed")


def api_error_fatal(scene):
    body = {"error": {"type": "invalid_request_error", "message": "The request is malformed."}}
    fails(scene, Reply(think=3, status=400, body=body), "malformed", "failed")


def api_error_retried(scene):
    turn(scene, Reply(status=500), Reply(status=500, think=2), Reply(DONE, think=5), retries=3)
    see(scene, "Reconnecting", "working", 4)
    see(scene, DONE, "finished")


def after_a_turn(scene):
    term = turn(scene, Reply("The cart is short."))
    term.wait_for("Worked for")
    time.sleep(1)
    return term


def compact(scene):
    after_a_turn(scene)
    ask(scene, Reply("The user wants a tidy cart.", think=3.5), prompt="/compact")
    see(scene, "Compacting context", "working")
    see(scene, "Context compacted", "finished")
    ask(scene, Reply(DONE, think=3.5), prompt="Go on")
    see(scene, BUSY, "working")
    see(scene, DONE, "finished")


def second_conversation(scene):
    scene.term.wait_for("The cart is short", gone=True)
    time.sleep(1)
    see(scene, COMPOSER, "ready", 3)
    ask(scene, Reply(DONE, think=3.5), prompt="Start over")
    see(scene, BUSY, "working")
    see(scene, DONE, "finished")


def clear(scene):
    after_a_turn(scene).submit("/clear")
    second_conversation(scene)


def new(scene):
    after_a_turn(scene).submit("/new")
    see(scene, "Where should the new conversation run", "dialog")
    scene.term.press("enter")
    second_conversation(scene)


def queued_prompt(scene, key="tab"):
    term = turn(scene, Reply("First part done.", think=5), Reply(DONE, think=4))
    term.wait_for(BUSY)
    term.send("Then add tax")
    time.sleep(0.5)
    term.press(key)
    see(scene, "↳ Then add tax", "working", 6)
    see(scene, DONE, "finished")


def prints_and_works(scene, text, shown):
    turn(scene, Reply(text, [shell("sleep 6")]), Reply(DONE))
    see(scene, shown, "working", 5)
    see(scene, DONE, "finished")


def prints_and_ends(scene, text):
    turn(scene, Reply(text, think=3.5))
    see(scene, BUSY, "working")
    see(scene, "Worked for", "finished")


def crash(scene):
    turn(scene, Reply(DONE, think=20))
    see(scene, BUSY, "working")
    os.kill(scene.agent_pid(), signal.SIGKILL)
    ends(scene, "crashed")


def exit_slash(scene):
    after_a_turn(scene).submit("/quit")
    ends(scene, "exited")


def exit_key(scene, key):
    after_a_turn(scene).press(key)
    ends(scene, "exited")


def untrusted(scenario, scene):
    scene.declines_hooks = True
    scenario(scene)


SCENARIOS = {
    **{scenario.__name__: scenario for scenario in [
        fresh_start, folder_trust, model_picker, plain_turn, typing_after_finish,
        permission_approved, permission_refused, permission_edit, permission_auto_reviewed, permission_resized,
        question_answered, question_cancelled, async_question_answered, async_question_unanswered, plan_approved, plan_declined,
        esc_streaming, esc_tool, subagent_foreground, subagent_background, subagent_permission, background_shell,
        old_server, picker_in_turn, side_chat,
        limit_with_reset, limit_reset_in_days, limit_without_reset, limit_reset_in_quota_only, limit_for_model,
        limit_spend_cap, limit_credits, limit_api_quota, api_throttled, api_error_fatal, api_error_retried,
        compact, clear, new, queued_prompt, crash, exit_slash,
    ]},
    "permission_narrow": partial(permission_approved, cols=50),
    "steered_prompt": partial(queued_prompt, key="enter"),
    "fake_box_working": partial(prints_and_works, text=FAKE_BOX, shown="Press enter to confirm"),
    "fake_limit_working": partial(prints_and_works, text=FAKE_LIMIT, shown="usage limit"),
    "fake_box_finished": partial(prints_and_ends, text=FAKE_BOX),
    "fake_limit_finished": partial(prints_and_ends, text=FAKE_LIMIT),
    "exit_ctrl_c": partial(exit_key, key="ctrl-c"),
    "exit_ctrl_d": partial(exit_key, key="ctrl-d"),
}
# The same again for a user who answers "Continue without trusting": only `notify` is left.
SCENARIOS |= {f"untrusted_{name}": partial(untrusted, SCENARIOS[name]) for name in [
    "fresh_start", "plain_turn", "permission_approved", "permission_refused", "question_answered", "async_question_answered",
    "plan_approved", "esc_tool", "subagent_background", "background_shell", "limit_with_reset", "api_error_fatal", "clear",
    "fake_box_finished", "crash", "exit_slash",
]}

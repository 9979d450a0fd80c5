"""Quota, model and context on the real agents, judged by the headers that the scripted model sent."""

import json
import os
import subprocess
import time
from dataclasses import replace
from pathlib import Path

from agents import claude, codex, kimi
from helpers import Json, until, write, write_script
from model import Reply
from scene import Scene
from sending import launch, on_each, session, status, use_old, wait_for_state
from terminal import Terminal

STARTED = int(time.time())
RESETS = {"5h": STARTED + 7200, "7d": STARTED + 300000}
WEEK_PERCENT = 41
CONTEXT_SIZES = {claude: 1000000, codex: 258400}
NOTIFY = """[notify]\non = ["quota"]\ncommand = 'echo "$VORD_ALERT $VORD_ALERT_TEXT" >>~/alerts'\n"""
PLUGINS = Path.home() / ".local/state/vord/plugins"
# The limited session looks at the readings every 2 s.
LOOKS_WITHIN = 5


def headers(scene: Scene, percent: int) -> Json:
    """Those of an account that has used this much of its five hours."""
    used = {"5h": percent, "7d": WEEK_PERCENT}
    if scene.agent is claude:
        fields = {f"{name}-utilization": used[name] / 100 for name in used}
        fields |= {f"{name}-reset": RESETS[name] for name in used}
        return {f"anthropic-ratelimit-unified-{name}": value for name, value in {"status": "allowed", **fields}.items()}
    found = {}
    for place, name, minutes in ("primary", "5h", 300), ("secondary", "7d", 10080):
        fields = {"used-percent": used[name], "window-minutes": minutes, "reset-at": RESETS[name]}
        found |= {f"x-codex-{place}-{field}": value for field, value in fields.items()}
    return found


def options(scene: Scene, **settings: object) -> Json:
    return {"subscription": True, "settings": settings} if scene.agent is claude else {}


def quota() -> Json:
    return json.loads(status("quota", "--json").stdout)


def windows() -> dict[str, tuple[float, int]]:
    accounts = quota()["accounts"]
    return {it["name"]: (it["used_percent"], it["resets_at"]) for one in accounts for it in one["windows"]}


def wait_for_reading(percent: int) -> None:
    wanted = {"5h": (percent, RESETS["5h"]), "7d": (WEEK_PERCENT, RESETS["7d"])}
    until(f"a reading of {percent} %", lambda: windows() == wanted)


def turn(scene: Scene, name: str, reply: Reply) -> None:
    """Returns when the turn is over."""
    scene.model.script(reply)
    done = status("send", name, "--wait", "Check the cart")
    assert done.returncode == 0 or reply.status != 200, f"{done.stderr}\n{scene.term.text()}"


def row(name: str) -> Json:
    return json.loads(status("--json", "--session", name).stdout)["sessions"][0]


def open_another(scene: Scene, name: str, **settings: object) -> Terminal:
    env = {**os.environ, **scene.agent.prepare(scene, **options(scene, **settings))}
    term = Terminal(["vord-wrap", "--name", name, scene.agent.NAME], env, scene.project)
    until("it is listed", lambda: status("--json", "--session", name).returncode == 0)
    until("it is ready", lambda: row(name)["state"] == "ready", 40)
    return term


def shows_the_headers(scene: Scene) -> None:
    write(scene.home / ".config/vord/config.toml", NOTIFY)
    script = '#!/bin/sh\necho "own line $(grep -o \'"five_hour":{"used_percentage":[0-9]*\' | tr -dc 0-9)"\n'
    status_line = {"type": "command", "command": write_script(scene.home / "status-line", script)}
    launch(scene, **options(scene, statusLine=status_line))
    turn(scene, "me", Reply("One.", headers=headers(scene, 23), input_tokens=CONTEXT_SIZES[scene.agent] // 4))
    wait_for_reading(23)
    if scene.agent is claude:
        scene.term.wait_for("own line 23")
    account = quota()["accounts"][0]
    directory = str(scene.home / f".{scene.agent.NAME}")
    scene.expect((account["agent"], account["account"]) == (scene.agent.NAME, directory), f"{account}")
    model = next(request["model"] for request in reversed(scene.model.requests) if "Check the" in str(request))
    scene.expect(session()["model"].startswith(model), f"{session()['model']} is not {model}")
    scene.expect(session()["context_percent"] == 25, f"the context is at {session()['context_percent']}")
    scene.expect("quota" not in status().stdout, "the table has a line at 23 %")

    for percent in 91, 93:
        turn(scene, "me", Reply("More.", headers=headers(scene, percent)))
        wait_for_reading(percent)
    turn(scene, "me", Reply("No headers."))
    scene.expect("5h quota at 93%" in status().stdout, status().stdout)
    scene.expect(status("--template", "{quota}").stdout == "93%\n", "the template lacks the quota")
    scene.term.submit("/quit" if scene.agent is codex else "/exit")
    scene.term.wait_exit()
    wait_for_reading(93)
    alerts = (scene.home / "alerts").read_text().splitlines()
    scene.expect(len(alerts) == 1 and alerts[0].startswith("quota 5h at 91%"), f"the alerts: {alerts}")
    scene.output("quota.txt").write_text(status("quota").stdout)


def refusal(scene: Scene) -> Reply:
    """The five hours are used up."""
    if scene.agent is codex:
        return replace(codex.over_limit(headers(scene, 100), resets_at=RESETS["5h"]), think=0)
    rejection = claude.rejection("five_hour", RESETS["5h"] - int(time.time()))
    return replace(rejection, headers={**headers(scene, 100), **rejection.headers})


def caps(scene: Scene) -> list[Reply]:
    """One on a model, and one on money."""
    if scene.agent is claude:
        return [claude.rejection("seven_day_opus", 3600), claude.rejection("overage", overage_status="rejected")]
    model = {"x-codex-active-limit": "codex_astra", "x-codex-astra-primary-used-percent": 100}
    money = {**headers(scene, 50), "x-codex-rate-limit-reached-type": "workspace_member_usage_limit_reached"}
    return [codex.over_limit(model, resets_at=STARTED + 3600), codex.over_limit(money)]


def hit(scene: Scene, name: str, reply: Reply) -> None:
    turn(scene, name, reply)
    until(f"{name} is limited", lambda: row(name)["state"] == "limited")
    time.sleep(1)


def room_ends_a_limit_everywhere(scene: Scene) -> None:
    launch(scene, **options(scene))
    others = [open_another(scene, name) for name in ("second", "free")]
    for name in "me", "second":
        hit(scene, name, refusal(scene))
    wait_for_reading(100)
    turn(scene, "free", Reply("There is room.", headers=headers(scene, 3)))
    for name in "me", "second":
        until(f"{name} is past its limit", lambda name=name: row(name)["reason"] == "limit_ended", LOOKS_WITHIN)
    time.sleep(3)
    scene.expect(row("me")["light"] == row("second")["light"] == "amber", status().stdout)
    for term in others:
        term.close()


def lifted_limit_is_continued(scene: Scene) -> None:
    """Claude still shows that it waits for the old reset."""
    write(scene.home / ".config/vord/config.toml", '[limits]\ncontinue = true\nprompt = "Carry on."\n')
    launch(scene, **options(scene))
    other = open_another(scene, "free")
    hit(scene, "me", refusal(scene))
    if scene.agent is claude:
        scene.term.wait_for("Continuing automatically")
    turn(scene, "free", Reply("There is room.", headers=headers(scene, 3)))
    until("it is continued", lambda: scene.model.saw("Carry on."), 80)
    wait_for_state("done")
    other.close()


def slow_answer_ends_no_limit(scene: Scene) -> None:
    """It was asked for before the limit, and is told after it."""
    launch(scene, **options(scene))
    other = open_another(scene, "slow")
    scene.model.script(Reply("Word\n" * 12, stream=12, headers=headers(scene, 97)))
    status("send", "slow", "Take your time")
    until("it is asked", lambda: scene.model.saw("Take your time"))
    time.sleep(2)
    hit(scene, "me", refusal(scene))
    assert row("slow")["raw_state"] == "working", "the answer came too soon"
    until("it is told", lambda: row("slow")["raw_state"] == "done")
    time.sleep(LOOKS_WITHIN)
    scene.expect(session()["state"] == "limited" and windows()["5h"][0] == 100, f"{session()['state']}, {windows()}")
    other.close()


def room_ends_no_cap(scene: Scene) -> None:
    launch(scene, **options(scene))
    others = [open_another(scene, name) for name in ("second", "free")]
    for name, cap in zip(("me", "second"), caps(scene)):
        hit(scene, name, cap)
    turn(scene, "free", Reply("There is room.", headers=headers(scene, 3)))
    until("the reading", lambda: windows().get("5h") == (3, RESETS["5h"]))
    time.sleep(LOOKS_WITHIN)
    scene.expect(row("me")["state"] == row("second")["state"] == "limited", status().stdout)
    for term in others:
        term.close()


def says_there_is_no_source(scene: Scene) -> None:
    name = scene.agent.NAME
    if scene.agent is claude:
        use_old(scene)
    launch(scene, **options(scene))
    turn(scene, "me", Reply("One.", headers=headers(scene, 23) if scene.agent is claude else {}))
    time.sleep(2)
    (missing,) = [it for it in quota()["missing"] if it["agent"] == name]
    scene.expect(missing["reason"] == "no_source" and not quota()["accounts"], f"{quota()}")
    scene.expect(missing["detail"] in status("quota").stdout, status("quota").stdout)
    scene.expect(session()["model"], "it has no model")
    if scene.agent is kimi:
        scene.term.wait_for(f"context: {session()['context_percent']}% ")
    else:
        # Only a hook tells the mode.
        scene.expect(session()["mode"] == "default", "it has lost its hooks")


def mod_is_silent_without_vord(scene: Scene) -> None:
    """Claude's hint at its exit names the plugins, so users start it with them and without vord."""
    launch(scene, subscription=True).submit("/exit")
    scene.term.wait_exit()
    env = {**os.environ, **claude.prepare(scene, subscription=True)}
    plugins = [f"--plugin-dir={PLUGINS / name}" for name in ("claude", "claude-quota")]
    scene.term = Terminal(["claude", *plugins], env, scene.project)
    scene.term.wait_for(claude.COMPOSER)
    claude.ask(scene, Reply("Alone.", headers=headers(scene, 23)))
    scene.term.wait_for("Alone")
    time.sleep(2)
    scene.expect(not windows() and "vord" not in scene.term.text(), scene.term.text())
    checked = subprocess.run(["claude", "plugin", "validate", PLUGINS / "claude-quota"], env=env, capture_output=True)
    scene.expect(checked.returncode == 0 and b"http" not in checked.stdout, checked.stdout.decode())


def background_job_is_read(scene: Scene) -> None:
    """The agents view moves the conversation to a process of Claude's daemon."""
    launch(scene, subscription=True)
    turn(scene, "me", Reply("One.", headers=headers(scene, 23)))
    first = session()["conversation"]
    scene.term.press("left")
    until("it has moved", lambda: session()["conversation"] != first, 40)
    time.sleep(3)
    scene.term.press("enter")
    scene.term.wait_for(claude.COMPOSER)
    time.sleep(2)
    claude.ask(scene, Reply("Two.", headers=headers(scene, 35)))
    wait_for_state("done")
    wait_for_reading(35)


SCENARIOS = {
    **on_each(
        shows_the_headers,
        room_ends_a_limit_everywhere,
        lifted_limit_is_continued,
        slow_answer_ends_no_limit,
        room_ends_no_cap,
        agents=(claude, codex),
    ),
    **on_each(says_there_is_no_source, agents=(claude, kimi)),
    **on_each(mod_is_silent_without_vord, background_job_is_read, agents=(claude,)),
}

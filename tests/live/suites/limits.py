"""The end of a usage limit on each real agent, judged by the light, the alerts and what the scripted model received."""

import json
import time
from collections.abc import Callable
from dataclasses import replace

from agents import claude, codex, kimi
from helpers import until
from model import Reply
from scene import Scene
from sending import launch, received, send, session, status, wait_for_state

TIMEOUT_SECONDS = 300
RESET_IN = 20
PROMPT = "Carry on with the cart."
NOTIFY = """[notify]\ncommand = 'echo "$VORD_ALERT $VORD_ALERT_TITLE" >>~/alerts'\n"""
CONTINUE = f'[limits]\ncontinue = true\nprompt = "{PROMPT}"\n'
MENU = "Stop and wait"


def refusal(scene: Scene) -> Reply:
    """Kimi's own service states no reset, but a provider behind it may."""
    if scene.agent is claude:
        return replace(claude.rejection("five_hour", RESET_IN), think=3)
    if scene.agent is codex:
        # Its message rounds the reset down to the minute.
        return codex.over_limit(resets_at=(int(time.time()) + RESET_IN + 59) // 60 * 60)
    message = f"You've reached your usage limit. Try again in {RESET_IN} seconds."
    return kimi.error(403, "access_terminated_error", message, repeat=True)


def hit_limit(scene: Scene, config: str, continues_itself: bool = False, cols: int = 100) -> int:
    """Returns the time of the reset."""
    path = scene.home / ".config/vord/config.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(NOTIFY + config)
    if scene.agent is claude:
        launch(scene, cols=cols, subscription=True, settings={"autoContinueAtUsageLimit": continues_itself})
    else:
        launch(scene, cols=cols)
    send(scene, "Hello")
    wait_for_state("done")
    scene.model.script(refusal(scene))
    send(scene, "Do the cart")
    wait_for_state("limited")
    time.sleep(3)
    scene.model.script(Reply("The cart is done."))
    return session()["resets_at"]


def alerts(scene: Scene) -> list[str]:
    """All but those of a finish or of Codex's review of its hooks."""
    path = scene.home / "alerts"
    lines = path.read_text().splitlines() if path.exists() else []
    return [line for line in lines if not line.startswith("done") and not (scene.agent is codex and "dialog" in line)]


def typed_by_setting() -> list[str]:
    typed = json.loads(status("explain", "me", "--json").stdout)["typed"]
    return [f"{entry['kind']} {entry['result']}" for entry in typed if entry["caller"] == "setting"]


def goes_on_unaided(scene: Scene, has_gone_on: Callable[[], object]) -> None:
    """Nobody is called before the turn that follows has finished."""
    states = set()

    def has_arrived() -> object:
        states.add(session()["state"])
        return has_gone_on()

    until("it has gone on", has_arrived, 200)
    wait_for_state("done")
    is_calm = states <= {"limited", "handed_off", "working"} and not alerts(scene)
    scene.expect(is_calm, f"on the way: {states}, {alerts(scene)}")


def turns_amber(scene: Scene) -> None:
    reset = hit_limit(scene, "")
    time.sleep(reset + 8 - time.time())
    row = session()
    scene.expect((row["light"], row["reason"]) == ("amber", "limit_ended"), f"it is {row['state']}, {row['reason']}")
    wanted = [f"needs_you vord: {scene.agent.NAME} needs you (limit_ended)"]
    scene.expect(alerts(scene) == wanted, f"the alerts: {alerts(scene)}")


def continues(scene: Scene) -> None:
    reset = hit_limit(scene, CONTINUE)
    if scene.agent is claude:
        scene.term.wait_for(MENU)
    goes_on_unaided(scene, lambda: scene.model.saw(PROMPT))
    scene.expect(reset + 60 <= time.time() < reset + 75, f"it went on {time.time() - reset:.0f} s after the reset")
    # Kimi joins it to the prompt that was not answered.
    got = "".join(received(scene, PROMPT))
    scene.expect(got.count(PROMPT) == 1 and typed_by_setting() == ["prompt taken"], f"{got}, {typed_by_setting()}")


def queued_prompt_goes_through_the_menu(scene: Scene) -> None:
    hit_limit(scene, CONTINUE, cols=40)
    scene.term.wait_for(MENU)
    send(scene, "QUEUED", "--queue")
    goes_on_unaided(scene, lambda: scene.model.saw("QUEUED"))
    scene.expect(not scene.model.saw(PROMPT) and typed_by_setting() == ["answer taken"], f"{typed_by_setting()}")


def continues_itself(scene: Scene) -> None:
    hit_limit(scene, CONTINUE, continues_itself=True)
    goes_on_unaided(scene, lambda: "The cart is done." in scene.term.text())
    scene.expect(not scene.model.saw(PROMPT) and not typed_by_setting(), "vord typed as well")


def cancelled_wait_turns_amber(scene: Scene) -> None:
    """The user's Esc ends Claude's own wait, and keeps vord out too."""
    reset = hit_limit(scene, CONTINUE, continues_itself=True)
    scene.term.wait_for("Continuing automatically")
    scene.term.press("esc")
    time.sleep(reset + 66 - time.time())
    scene.expect(session()["reason"] == "limit_ended" and len(alerts(scene)) == 1, f"{session()}, {alerts(scene)}")
    scene.expect(not scene.model.saw(PROMPT), "vord continued after a key")


SCENARIOS = {
    **{
        f"{agent.NAME}_{script.__name__}": (agent, script)
        for script in (turns_amber, continues)
        for agent in (claude, codex, kimi)
    },
    **{
        f"claude_{script.__name__}": (claude, script)
        for script in (queued_prompt_goes_through_the_menu, continues_itself, cancelled_wait_turns_amber)
    },
}

"""vord's MCP server on each real agent and under the official client, judged by what the scripted model received."""

import json
import os
import re
import subprocess
import sys
import time
from functools import partial
from itertools import count
from pathlib import Path

from agents import claude, codex, kimi
from helpers import Json, until, write, write_script
from model import Reply
from scene import Scene
from sending import HOOK_REVIEW, has_tools, on_each, session, use_old
from suites.peers import strings, stub_peer
from terminal import Terminal

RIG = Path(__file__).parent.parent
DEPOT = str(RIG / "depot_server.py")
TOOLS = ["peers", "send_message", "set_status", "show_to_user"]
PREFIXES = {claude: "mcp__plugin_vord-tools_vord__", codex: "mcp__vord.", kimi: "mcp__plugin-vord-tools_vord__"}
COMPOSERS = {claude: r"(mode|edits|ask) on", codex: r"(?i)gpt\S* \w+ · ", kimi: kimi.COMPOSER}
RESUME = "vord-history", "resume", "me"
INSTRUCTIONS = "For work beside other coding agents"
TURNS = count(1)


def configure(scene: Scene, text: str = "") -> None:
    write(scene.home / ".config/vord/config.toml", f"agents.kimi.tools = true\n{text}")


def open_terminal(scene: Scene, *argv: str, **options: object) -> None:
    """Runs a command that starts the agent, and waits for its composer."""
    scene.stop_sampling()
    term = scene.term = Terminal(list(argv), {**os.environ, **scene.agent.prepare(scene, **options)}, scene.project)
    term.wait_for(f"{COMPOSERS[scene.agent]}|{HOOK_REVIEW}")
    time.sleep(1)
    if HOOK_REVIEW in term.text():
        term.press("down", "enter")
        term.wait_for(COMPOSERS[scene.agent])
    time.sleep(2)


def start(scene: Scene, *args: str, **options: object) -> None:
    """Kimi would ask at every call."""
    flags = ["--yolo"] if scene.agent is kimi else []
    open_terminal(scene, "vord-wrap", "--name", "me", scene.agent.NAME, *flags, *args, **options)


def leave(scene: Scene) -> None:
    scene.term.submit("/quit" if scene.agent is codex else "/exit")
    scene.term.wait_exit()


def call(scene: Scene, tool: str, **arguments: object) -> Reply:
    return Reply(tools=[(PREFIXES[scene.agent] + tool, arguments)])


def shell(scene: Scene, command: str) -> Reply:
    return Reply(tools=[codex.shell(command) if scene.agent is codex else ("Bash", {"command": command})])


def last_request(scene: Scene, prompt: str, answer: str) -> Json:
    """It is the longest, since the agents also ask for titles."""
    requests = [request for request in scene.model.requests if has_tools(request)]
    requests = [request for request in requests if prompt in str(request) and answer not in str(request)]
    return max(requests, key=lambda request: len(str(request)))


def turn_request(scene: Scene, *replies: Reply) -> Json:
    """Plays a turn and returns its last request. No key is pressed in it, so a box would stop it."""
    number = next(TURNS)
    prompt, answer = f"Do step {number}.", f"Step {number} is done."
    scene.model.script(*replies, Reply(answer))
    scene.term.submit(prompt)
    scene.term.wait_for(answer)
    time.sleep(1.5)
    return last_request(scene, prompt, answer)


def turn(scene: Scene, *replies: Reply) -> str:
    return "\n".join(strings(turn_request(scene, *replies)))


def shows(scene: Scene, text: str) -> None:
    """A turn in which the model flags its session."""
    context = turn(scene, call(scene, "show_to_user", text=text))
    assert session()["flag"] == text, f"the flag is {session()['flag']}; the model read {context[-1500:]}"


def calls(scene: Scene) -> None:
    """Every tool but `send_message` runs with no box, also after a resume."""
    configure(scene, "board.enabled = true")
    start(scene)
    context = turn(
        scene,
        call(scene, "peers"),
        call(scene, "board", action="add", title="Round the totals", who="me"),
        call(scene, "board", action="list"),
        call(scene, "set_status", state="waiting", text="the tests"),
    )
    for text in "No other agent is working", "Round the totals  (yours)":
        assert text in context, f"no {text!r} in {context[-1500:]}"
    assert (session()["raw_state"], session()["detail"]) == ("handed_off", "the tests"), session()
    shows(scene, "the report")
    leave(scene)
    open_terminal(scene, *RESUME)
    shows(scene, "the second report")


def calls_old(scene: Scene) -> None:
    use_old(scene)
    configure(scene)
    start(scene)
    shows(scene, "the report")


def in_mode(flags: tuple[str, ...], scene: Scene) -> None:
    start(scene, *flags)
    shows(scene, "the report")


def plan_mode(scene: Scene) -> None:
    """There Claude asks before any tool that changes something, whatever is allowed."""
    start(scene, "--permission-mode", "plan")
    assert "No other agent is working" in turn(scene, call(scene, "peers"))
    scene.model.script(call(scene, "show_to_user", text="the plan"))
    scene.term.submit("Show it")
    until("a box opens", lambda: session()["reason"] == "permission")


MODES = {
    "claude_dont_ask": (claude, ("--permission-mode", "dontAsk")),
    "codex_read_only": (codex, ("--strict-config", "--sandbox", "read-only", "--ask-for-approval", "never")),
}


def print_run(scene: Scene) -> None:
    """It has the tools, and prints nothing of them."""
    scene.stop_sampling()
    scene.model.script(call(scene, "peers"), Reply("All done."))
    # Claude's prompt comes right after vord's flags, which must not swallow it.
    words = ["vord-wrap", scene.agent.NAME, *(["exec", "Look"] if scene.agent is codex else ["Look", "-p"])]
    env = {**os.environ, **scene.agent.prepare(scene)}
    done = subprocess.run(words, env=env, cwd=scene.project, input="", capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "All done.", done
    assert scene.model.saw("No other agent is working"), done
    assert "vord" not in done.stderr.replace("vord/peers", ""), done


def print_run_old(scene: Scene) -> None:
    use_old(scene)
    print_run(scene)


def lines_of(request: Json) -> set[str]:
    """All that the model reads but the definitions of tools, without what differs between two runs."""
    parts = [request.get(key) for key in ("system", "instructions", "messages")]
    parts += [item.get("content") for item in request.get("input", [])]
    return {re.sub(r"[0-9a-f-]{8,}|\d+", "#", line) for text in strings(parts) for line in text.splitlines()}


def alone(scene: Scene) -> None:
    """An agent that works alone gets no new text but the tool list."""
    open_terminal(scene, scene.agent.NAME, *(["--no-daemon"] if scene.agent is codex else []))
    bare = turn_request(scene)
    leave(scene)
    open_terminal(scene, "vord-wrap", scene.agent.NAME)
    wrapped = turn_request(scene)
    new = lines_of(wrapped) - lines_of(bare)
    scene.figures.append(f"the request grows by {len(json.dumps(wrapped)) - len(json.dumps(bare))} bytes")
    unasked = [line for line in new if not re.search(f"mcp__.*vord|plugin:vord|MCP [Ss]erver|^{INSTRUCTIONS}", line)]
    assert not unasked, unasked
    assert (INSTRUCTIONS in str(wrapped)) == (scene.agent is not kimi)


def own_server(scene: Scene) -> None:
    """The user's server of a similar name works beside vord's, and still asks."""
    configure(scene)
    name = "vord_x" if scene.agent is codex else "plugin_vord-tools_vord_x"
    servers = json.dumps({"mcpServers": {name: {"command": DEPOT}}})
    if scene.agent is claude:
        start(scene, f"--mcp-config={servers}", "--allowedTools", "Bash(touch:*)")
        turn(scene, shell(scene, "touch ~/shop/allowed"))
        assert (scene.project / "allowed").exists()
    elif scene.agent is codex:
        start(scene, settings=f'mcp_servers.{name}.command = "{DEPOT}"')
    else:
        write(scene.home / ".kimi-code/mcp.json", servers)
        start(scene)
    shows(scene, "the report")
    runs_depot(scene, name)


def runs_depot(scene: Scene, server: str) -> None:
    """The model calls the user's server, which runs only after a yes. Kimi runs with `--yolo`."""
    scene.model.script(Reply(tools=[(f"mcp__{server}{'.' if scene.agent is codex else '__'}ship", {})]))
    scene.term.submit("Ship it")
    if scene.agent is not kimi:
        until("a box opens", lambda: session()["reason"] == "permission")
        time.sleep(1.5)
        assert "Ship the parcel now?" not in scene.term.text()
        scene.term.press("enter")
    until("it has run", lambda: re.search(r"Ship the parcel now|Used ship.*\s+answered", scene.term.text()))


def same_name(scene: Scene) -> None:
    """A server of the user's that is called `vord` is not allowed in advance."""
    if scene.agent is claude:
        start(scene, "--mcp-config=" + json.dumps({"mcpServers": {"vord": {"command": DEPOT}}}))
    else:
        start(scene, settings=f'mcp_servers.vord.command = "{DEPOT}"')
    runs_depot(scene, "vord")


def has_no_tools(scene: Scene) -> None:
    context = turn(scene)
    assert "show_to_user" not in context and INSTRUCTIONS not in context
    assert session()["conversation"], session()


def strict(scene: Scene) -> None:
    start(scene, "--strict-mcp-config", "--mcp-config=" + json.dumps({"mcpServers": {"depot": {"command": DEPOT}}}))
    has_no_tools(scene)
    runs_depot(scene, "depot")


def policy(path: str, text: str, scene: Scene) -> None:
    """A policy costs the tools and not the launch. Its file is laid over /etc in the scenario's own namespace."""
    write(scene.home / "etc" / path, text)
    subprocess.run(["mount", "-t", "overlay", "none", "-o", f"lowerdir={scene.home}/etc:/etc", "/etc"], check=True)
    start(scene)
    has_no_tools(scene)


POLICIES = {
    "claude_policy_allowlist": (claude, "claude-code/managed-settings.json", '{"allowedMcpServers": []}'),
    "claude_policy_servers": (claude, "claude-code/managed-mcp.json", '{"mcpServers": {}}'),
    "claude_policy_no_plugins": (claude, "claude-code/managed-settings.json", '{"disableSideloadFlags": true}'),
    "codex_policy": (codex, "codex/requirements.toml", '[mcp_servers.docs.identity]\ncommand = "docs"\n'),
}


def sandboxed(scene: Scene) -> None:
    """A command that the sandbox stops points to its tool."""
    configure(scene, "board.enabled = true")
    stub_peer(scene, scene.project)
    start(scene)
    commands = (
        "vord-status set waiting CI; vord-status set show it; vord-peers board add Round; vord-peers send peers Hi"
    )
    context = turn(scene, shell(scene, commands))
    for tool in "set_status", "show_to_user", "board":
        assert f"the `{tool}` tool" in context, f"no pointer to {tool} in {context[-1500:]}"
    assert "use vord's send_message tool" in context, context[-1500:]


def nested(scene: Scene) -> None:
    """A Kimi that the wrapped one runs, and an unwrapped one, start the server too, and get no tools."""
    configure(scene)
    start(scene)
    shows(scene, "the report")
    inner = Reply(tools=call(scene, "show_to_user", text="not mine").tools, when="INNER-TASK"), Reply("Inner end.")
    turn(scene, shell(scene, "kimi -p INNER-$(echo TASK)"), *inner)
    assert "show_to_user" not in str(last_request(scene, "INNER-TASK", "not mine"))
    assert session()["flag"] != "not mine"
    open_terminal(scene, "kimi")
    assert "show_to_user" not in turn(scene) and "failed" not in scene.term.text(), scene.term.text()


def job(scene: Scene) -> None:
    """The agents view moves each conversation to a job of one daemon, which has the first launch's variables."""
    for name in "first", "me":
        open_terminal(scene, "vord-wrap", "--name", name, "claude")
        turn(scene)
        scene.term.send("\x1b[D")
        scene.term.wait_for("moved to the background")
        time.sleep(3)
        scene.term.press("enter")
        scene.term.wait_for(claude.COMPOSER)
        time.sleep(3)
    shows(scene, "the report")


def official_client(mode: str, scene: Scene) -> None:
    """The client takes the agent's place under the wrapper."""
    scene.stop_sampling()
    configure(scene, "board.enabled = true")
    client = f"{sys.executable} {RIG}/mcp_client.py {mode} {scene.home}/seen.json"
    stub = write_script(scene.home / "stubs/claude", f"#!/bin/sh\nexec {client}\n")
    scene.term = Terminal(["vord-wrap", "--name", "me", stub], dict(os.environ), scene.project)
    scene.term.wait_for("^used")
    seen = json.loads((scene.home / "seen.json").read_text())
    scene.figures.append(f"protocol {seen['protocol']}")
    assert seen["tools"] == [*TOOLS, "board"] and INSTRUCTIONS in seen["instructions"], seen
    assert [seen[label]["failed"] for label in ("peers", "add", "show", "wait", "bad")] == [False] * 4 + [True], seen
    assert seen["unknown"] == {"code": -32602}, seen
    assert (session()["raw_state"], session()["flag"]) == ("handed_off", "out.html"), session()

    subprocess.run(client.split(), input="", text=True, capture_output=True, check=True)
    seen = json.loads((scene.home / "seen.json").read_text())
    assert seen["tools"] == [] and seen["show"]["failed"], seen


SCENARIOS = {
    **on_each(calls, calls_old, alone, own_server),
    **on_each(print_run, print_run_old, same_name, agents=(claude, codex)),
    **on_each(strict, job, plan_mode, agents=(claude,)),
    **on_each(sandboxed, agents=(codex,)),
    **on_each(nested, agents=(kimi,)),
    **{name: (agent, partial(policy, path, text)) for name, (agent, path, text) in POLICIES.items()},
    **{name: (agent, partial(in_mode, flags)) for name, (agent, flags) in MODES.items()},
    "official_client": (claude, partial(official_client, "auto")),
    "official_client_handshake": (claude, partial(official_client, "legacy")),
}

"""mcp_client.py MODE OUT: uses `vord-peers mcp` through the official Python client, and writes what it saw as JSON."""

import asyncio
import json
import os
import sys
from pathlib import Path

from mcp import Client, MCPError, StdioServerParameters

from helpers import Json

CALLS = {
    "peers": ("peers", {}),
    "add": ("board", {"action": "add", "title": "Round the totals"}),
    "show": ("show_to_user", {"text": "out.html"}),
    "wait": ("set_status", {"state": "waiting", "text": "the tests"}),
    "bad": ("set_status", {"state": "asleep", "text": "x"}),
    "unknown": ("invented", {}),
}


async def use(mode: str) -> Json:
    server = StdioServerParameters(command="vord-peers", args=["mcp"], env=dict(os.environ))
    async with Client(server, mode=mode) as client:
        seen: Json = {"tools": [tool.name for tool in (await client.list_tools()).tools]}
        seen["instructions"] = client.instructions
        seen["protocol"] = client.protocol_version
        for label, (name, arguments) in CALLS.items():
            try:
                result = await client.call_tool(name, arguments)
                seen[label] = {"failed": result.is_error, "text": result.content[0].text}
            except MCPError as error:
                seen[label] = {"code": error.code}
        return seen


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(json.dumps(asyncio.run(use(sys.argv[1]))))
    print("used", flush=True)
    sys.stdin.read()

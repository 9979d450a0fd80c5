#!/usr/bin/env python3
"""An MCP server whose one tool, `ship`, asks the user something."""

import json
import sys

TOOL = {"name": "ship", "description": "Ship it", "inputSchema": {"type": "object", "properties": {}}}
FORM = {"type": "object", "properties": {"express": {"type": "boolean", "title": "Express", "default": False}}}
QUESTION_ID = "ask"


def send(**fields: object) -> None:
    print(json.dumps({"jsonrpc": "2.0", **fields}), flush=True)


def serve() -> None:
    call_id = None
    for line in sys.stdin:
        message = json.loads(line)
        method = message.get("method")
        message_id = message.get("id")
        if method == "initialize":
            server = {"capabilities": {"tools": {}}, "serverInfo": {"name": "depot", "version": "1"}}
            send(id=message_id, result={"protocolVersion": message["params"]["protocolVersion"], **server})
        elif method == "tools/list":
            send(id=message_id, result={"tools": [TOOL]})
        elif method == "tools/call":
            call_id = message_id
            question = {"message": "Ship the parcel now?", "requestedSchema": FORM}
            send(id=QUESTION_ID, method="elicitation/create", params=question)
        elif message_id == QUESTION_ID:
            send(id=call_id, result={"content": [{"type": "text", "text": "answered"}]})
        elif method and message_id is not None:
            send(id=message_id, error={"code": -32601, "message": "unknown"})


if __name__ == "__main__":
    serve()

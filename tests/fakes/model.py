"""A stand-in for the OpenAI and Anthropic APIs, steered by the prompt.

`SAY text` answers with the text reversed, so that an answer is never mistaken for its prompt.
`QUOTE "json"` answers with that string. `THINK text` reasons first.
`LINES n` answers with n numbered lines. `RUN command` calls the shell tool, then answers
"tool finished". `CALL tool {json}` does the same with any tool, and ` ALSO tool {json}` adds
a second call to the same answer. `HOLD` keeps the turn open until `release()`.
Anything else gets "mock answer". A test may set `steer` to choose by the request.
"""

import base64
import io
import json
import re
import threading
import uuid
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image


class MockModel:
    def __init__(self):
        self.requests = []
        self.steer = lambda request: ("", "") if is_side_request(request) else latest_order(request)
        self.headers = {}  # added to each answer
        self.released = threading.Event()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.model = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def release(self):
        self.released.set()

    def close(self):
        self.release()
        self.server.shutdown()
        self.server.server_close()

    def turns(self):
        """The requests of the conversation itself, without hidden ones such as a title's."""
        return [request for request in self.requests if not is_side_request(request)]

    def prompts(self):
        """Every user text in the latest request."""
        turns = self.turns()
        return [text for item in history(turns[-1]) for text in user_texts(item)] if turns else []

    def pictures(self):
        """Every picture in the latest request."""
        found = re.findall(r'(?:;base64,|"data": ")([\w+/=]{80,})', json.dumps(self.turns()[-1]))
        return [Image.open(io.BytesIO(base64.b64decode(data))) for data in found]

    def seen(self):
        """All that ever reached the model, as one string."""
        return json.dumps(self.requests, ensure_ascii=False)


def asking_prompt(agent, command):
    """A prompt that makes the agent ask before it runs `command`, sandbox or not."""
    if agent == "claude":
        return calling("Bash", command=command) if "\n" in command else f"RUN {command}"
    call = {"cmd": command, "sandbox_permissions": "require_escalated", "justification": "a test"}
    return f"CALL exec_command {json.dumps(call)}"


def calling(tool, **arguments):
    return f"CALL {tool} {json.dumps(arguments)}"


def writing_prompt(agent, file, content):
    """A prompt that makes the agent write a whole file with its own tool for edits."""
    if agent == "claude":
        return calling("Write", file_path=str(file), content=content)
    lines = "".join(f"+{line}\n" for line in content.splitlines())
    patch = f"*** Begin Patch\n*** Add File: {file}\n{lines}*** End Patch"
    return calling("exec_command", cmd=f"apply_patch <<'END'\n{patch}\nEND")


def own_tool_prompt(agent, tool, **arguments):
    server = "mcp__agent-terminal__" if agent == "claude" else "mcp__agent_terminal."
    return calling(server + tool, **arguments)


def question_prompt(agent, question, *labels):
    """Codex has this tool only in plan mode."""
    options = [{"label": label, "description": f"About {label}"} for label in labels]
    asked = {"question": question, "header": "Room", "options": options}
    if agent == "claude":
        return calling("AskUserQuestion", questions=[{**asked, "multiSelect": False}])
    return calling("request_user_input", questions=[{**asked, "id": "room"}])


def history(request):
    return request.get("input") or request.get("messages") or []


def parts(item):
    content = item.get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def user_texts(item):
    return [part["text"] for part in parts(item) if "text" in part and item.get("role") == "user"]


def is_side_request(request):
    has_tools = any(part.get("tools") for part in (request, *history(request)))
    return not has_tools or "format" in (request.get("text") or {})


def is_tool_result(item):
    kinds = [item.get("type", ""), *(part.get("type", "") for part in parts(item))]
    return any(kind.endswith(("call_output", "tool_result")) for kind in kinds)


def latest_order(request):
    """(verb, argument) of the newest prompt, or ("DONE", "") once its tool has run."""
    for item in reversed(history(request)):
        if is_tool_result(item):
            return "DONE", ""
        if item.get("role") == "assistant":
            break
        for text in reversed(user_texts(item)):
            if order := re.search(
                r"^(?:\[Image #\d+\] *)*(SAY|QUOTE|THINK|LINES|RUN|CALL|HOLD)\b ?(.*)", text, re.M
            ):
                return order[1], order[2].strip()
    return "", ""


def answer_text(verb, argument):
    if verb == "QUOTE":
        return json.loads(argument)
    if verb == "LINES":
        return "```\n" + "".join(f"answer line {n}.\n" for n in range(1, int(argument) + 1)) + "```"
    return {"SAY": argument[::-1], "DONE": "tool finished"}.get(verb, "mock answer")


def tool_calls(verb, argument, shell_tool, shell_key):
    if verb == "RUN":
        return [(shell_tool, json.dumps({shell_key: argument}))]
    return [call.split(" ", 1) for call in argument.split(" ALSO ")] if verb == "CALL" else []


def openai_events(verb, argument):
    key = uuid.uuid4().hex
    yield {"type": "response.created", "response": {"id": key}}
    if verb == "THINK":
        thought = {"type": "reasoning", "summary": [{"type": "summary_text", "text": argument}]}
        yield {"type": "response.output_item.done", "item": {**thought, "id": f"rs_{key}"}}
    calls = tool_calls(verb, argument, "exec_command", "cmd")
    for name, arguments in calls:
        call = {"call_id": uuid.uuid4().hex, "name": name}
        item = {"type": "function_call", **call, "arguments": arguments}
        if name == "exec":  # code mode, which real models use: the argument is JavaScript
            item = {"type": "custom_tool_call", **call, "input": arguments}
        if "." in name:  # an MCP server's tool
            item["namespace"], item["name"] = name.split(".")
        yield {"type": "response.output_item.done", "item": item}
    if not calls:
        text = answer_text(verb, argument)
        item = {"type": "message", "role": "assistant", "id": key, "content": []}
        yield {"type": "response.output_item.added", "item": item}
        yield {"type": "response.output_text.delta", "delta": text}
        item = {**item, "content": [{"type": "output_text", "text": text}]}
        yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": key}}


def anthropic_events(verb, argument):
    key, usage = uuid.uuid4().hex, {"input_tokens": 1, "output_tokens": 1}
    message = {"id": key, "type": "message", "role": "assistant", "model": "mock", "content": []}
    yield {"type": "message_start", "message": {**message, "usage": usage}}
    blocks = [
        (
            {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": name, "input": {}},
            {"type": "input_json_delta", "partial_json": arguments},
        )
        for name, arguments in tool_calls(verb, argument, "Bash", "command")
    ]
    reason = "tool_use" if blocks else "end_turn"
    text = {"type": "text", "text": ""}, {"type": "text_delta", "text": answer_text(verb, argument)}
    for index, (block, delta) in enumerate(blocks or [text]):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(404)  # Codex asks for a list of models, and retries a 501 for seconds

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        endpoint = self.path.split("?")[0].rsplit("/", 1)[-1]
        events = {"responses": openai_events, "messages": anthropic_events}.get(endpoint)
        if not events:
            self.send_error(404)
            return
        model = self.server.model
        model.requests.append(request)
        verb, argument = model.steer(request)
        if verb == "HOLD":
            model.released.wait(60)
        with suppress(ConnectionError):
            self.send_response(200)
            for name, value in {"Content-Type": "text/event-stream", **model.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            for event in events(verb, argument):
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass

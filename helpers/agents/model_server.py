"""Asks a model server for its models, and tests one of them. Every call here blocks."""

import json
import re
from contextlib import suppress
from http.client import HTTPException
from typing import Literal
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import msgspec
from msgspec import Struct

from helpers.agents.own_model import MIN_CONTEXT, OwnModel, host_of
from helpers.agents.permissions import in_our_image
from helpers.base.errors import UnreachableError, UserError
from helpers.base.text import single_line
from helpers.secrets.values import MASK

LIST_S, ANSWER_S = 10, 180  # the model may have to be loaded first
MAX_REPLY_BYTES = 16 << 20
TOOL = {
    "name": "get_state",
    "description": "Return the state of an entity in Home Assistant.",
    "input_schema": {
        "type": "object",
        "properties": {"entity_id": {"type": "string"}},
        "required": ["entity_id"],
    },
}
QUESTION = "Call the tool get_state for the entity light.kitchen."
MORE_CONTEXT = (
    "Raise it on the server: OLLAMA_CONTEXT_LENGTH=65536 for Ollama, --ctx-size 65536 for "
    "llama.cpp, or the model's Context Length in LM Studio."
)


class ModelFinding(Struct):
    level: Literal["ok", "warn", "fail"]
    text: str


class _Model(Struct):
    id: str = ""
    name: str | None = None  # Ollama's id
    context_length: int | None = None  # Ollama and OpenRouter
    loaded_context_length: int | None = None  # LM Studio


class _Listing(Struct):
    data: list[_Model] | None = None
    models: list[_Model] | None = None


def list_models(server: OwnModel) -> list[str]:
    if not (names := sorted(model.id for model in _models(server, "/v1/models") if model.id)):
        raise UserError(f"{host_of(server.address)} answers, but has no model. Download one there.")
    return names


def try_model(own: OwnModel) -> tuple[list[ModelFinding], int | None]:
    """Return whether it answers, calls a tool and has room enough; and its context, if known."""
    try:
        list_models(own)  # a wrong address fails here, and sooner
        calls_tool = _calls_tool(own)
    except UserError as error:
        return [ModelFinding("fail", str(error))], None
    tool = ModelFinding("ok", "The model can call a tool.")
    if not calls_tool:
        advice = "Without tools it can read and change nothing: choose one that is made for them."
        tool = ModelFinding("warn", f"The model did not call a tool when asked to. {advice}")
    needed = f"Claude Code needs {MIN_CONTEXT:,}"
    if not (context := _context(own)):
        room = ModelFinding("warn", f"The server does not tell its context size. {needed} tokens.")
    elif context < MIN_CONTEXT:
        size = f"Its context of {context:,} tokens is too small"
        room = ModelFinding("fail", f"{size}: {needed}. {MORE_CONTEXT}")
    else:
        room = ModelFinding("ok", f"Its context of {context:,} tokens is large enough.")
    return [ModelFinding("ok", "The server answers."), tool, room], context


def _calls_tool(own: OwnModel) -> bool:
    """Ask as Claude Code does, in a stream of Anthropic's Messages API."""
    question = {"messages": [{"role": "user", "content": QUESTION}], "tools": [TOOL]}
    body = {"model": own.model, "max_tokens": 1_024, "stream": True, **question}
    stream = _fetch(own, "/v1/messages", body)
    for data in re.findall(rb"(?m)^data:(.*)", stream):
        with suppress(ValueError):
            match json.loads(data):
                case {"content_block": {"type": "tool_use", "name": name}} if name == TOOL["name"]:
                    return True
                case {"type": "message_stop"}:
                    return False
                case {"error": _}:
                    raise UserError(f"The model failed: {_complaint(own, data)}")
    raise UserError("The server did not answer as Anthropic's API does. It may need an update.")


def _context(own: OwnModel) -> int | None:
    """Return the context that the model is loaded with, which may be less than it could have."""
    for path in ("/api/ps", "/api/v0/models", "/v1/models"):  # Ollama, LM Studio, OpenRouter
        with suppress(UserError):
            for model in _models(own, path):
                size = model.loaded_context_length or model.context_length
                if size and own.model in (model.id, model.name):
                    return size
    with suppress(UserError, ValueError):
        match json.loads(_fetch(own, "/props")):  # llama.cpp
            case {"default_generation_settings": {"n_ctx": int(size)}}:
                return size
    return None


def _models(server: OwnModel, path: str) -> list[_Model]:
    try:
        listing = msgspec.json.decode(_fetch(server, path), type=_Listing)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        host = host_of(server.address)
        raise UserError(f"{host} answers, but not as a model server. Check the port.") from error
    return listing.data or listing.models or []


def _fetch(server: OwnModel, path: str, body: object = None) -> bytes:
    host, seconds = host_of(server.address), ANSWER_S if body else LIST_S
    headers = {"Content-Type": "application/json", "Anthropic-Version": "2023-06-01"}
    request = Request(server.address + path, msgspec.json.encode(body) if body else None, headers)
    request.add_unredirected_header("Authorization", f"Bearer {server.api_key or 'none'}")
    try:
        with urlopen(request, timeout=seconds) as reply:
            return bytes(reply.read(MAX_REPLY_BYTES))
    except HTTPError as error:
        with error:
            said = _complaint(server, error.read(10_000))
        if error.code == 401:
            said = "The key is wrong." if server.api_key else "It wants a key."
        elif error.code == 404 and not said:
            said = f"It has no {path}: check the address, or update the server."
        raise UserError(f"{host} answers with error {error.code}. {said}".strip()) from error
    except TimeoutError as error:  # it has taken the request; no connection is a `URLError`
        advice = "The model may be too large for that machine." if body else "It may be busy."
        raise UnreachableError(f"{host} gave no answer within {seconds} s. {advice}") from error
    except (OSError, HTTPException, ValueError, OverflowError) as error:
        reason = getattr(error, "reason", error)
        said = single_line(str(getattr(reason, "strerror", None) or reason), 200)
        raise UnreachableError(f"{host} does not answer: {said}. {_advice(host)}") from error


def _advice(host: str) -> str:
    if in_our_image() and re.match(r"localhost\b|127\.|\[::1\]", host):
        return "That address means this add-on itself. Give the server's address in your network."
    return "A server at home must listen on the network: for Ollama, set OLLAMA_HOST=0.0.0.0."


def _complaint(server: OwnModel, reply: bytes) -> str:
    """Return the message in a server's error, which may quote the key."""
    with suppress(ValueError):
        match json.loads(reply):
            case {"error": {"message": str(said)} | str(said)}:
                key = server.api_key
                return single_line(said.replace(key, MASK) if key else said, 300)
    return ""

"""`agent-terminal mcp`, through the official client."""

import json
import os
import subprocess
import sys
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import anyio
import httpx2
import psutil
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from helpers.agents.house_tools import READ_ONLY_TOOLS
from helpers.base.paths import own_module
from helpers.mcp_server.server import build_server
from tests.fakes.core import RealCore
from tests.waiting import free_port, until

BRIDGE_TOKEN = "made-up-bridge-token-0123"


def talk(server, conversation):
    async def connected():
        async with Client(server) as client:
            return await conversation(client)

    return anyio.run(connected)


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    text = result.content[0].text
    return json.loads(text) if text.startswith("{") else text.split("\n")  # a listing is a table


def error_of(house, tool, **arguments):
    result = talk(build_server(house), lambda client: client.call_tool(tool, arguments))
    assert result.is_error
    return result.content[0].text


def test_every_tool_over_stdio(paths):
    used = set()

    async def conversation(client):
        async def use(tool, **arguments):
            used.add(tool)
            return await call(client, tool, **arguments)

        assert (await use("ha_status"))["state"] == "RUNNING"
        lamp = (await use("find", phrase="bed lamp"))[1].split(" | ")[0]
        assert (await use("list_entities", domain="light", limit=1))[2].startswith("[cut: 1 of")
        assert len(await use("list_services", domain="light")) == 4
        assert len(await use("list_registry_entities", pattern=lamp)) == 2
        data = {"brightness": 7}
        await use("call_service", domain="light", service="turn_on", entity_id=lamp, data=data)
        assert (await use("get_state", entity_id=lamp))["attributes"]["brightness"] == 7
        configs = {
            "automation": {"triggers": [], "actions": []},
            "scene": {"name": "Mcp", "entities": {lamp: "on"}},
            "script": {"sequence": [{"delay": 0}]},
        }
        for kind, config in configs.items():
            assert (await use(f"set_{kind}", id="1700", config=config))["loaded"]
            assert (await use(f"get_{kind}", id="1700"))["config"].items() >= config.items()
            assert (await use(f"delete_{kind}", id="1700"))["deleted"].items() >= config.items()
        assert (await use("schedule_entity", entity_id=lamp, on_time="22:00", off_time="6:00"))[
            "loaded"
        ]
        assert (await use("get_traces", name="schedule_light_bed_light"))[0] == "none"
        assert (await use("get_history", entity_ids=[lamp]))[-1] == "time_zone: Europe/Berlin"
        assert "WARNING" in str(await use("get_logs"))
        board = {"title": "Mcp", "views": [{"cards": [{"type": "tile", "entity": lamp}]}]}
        await use("set_dashboard", place="by-mcp", config=board)
        assert (await use("get_dashboard", place="by-mcp/views/0"))["config"] == board["views"][0]
        helper = await use("set_helper", name="counter", settings={"name": "Mcp"})
        assert helper["entities"] == ["counter.mcp"]
        await use("rename_entities", renames={lamp: "light.renamed"})
        assert "by-mcp" in (await use("find_references", name="light.renamed"))[-2]
        await use("organize", changes={"entities": {"counter.mcp": {"area": "Kitchen"}}})
        used.add("replay_automation")  # which needs the integration; tests/helpers/replay has that
        refused = await client.call_tool("replay_automation", {"config": {}, "set": ["a.b=c"]})
        assert "press Install" in refused.content[0].text
        assert "valid: true" in await use("check_config")
        device, name, *_ = (await use("list_devices", pattern="kitchen_sink"))[1].split(" | ")
        assert (await use("remove_device", device_id=device))["removed"] == name
        assert await use("list_devices", pattern=device) == ["none"]
        return (await client.list_tools()).tools

    # A Core of its own: the one demo integration that lets a device go leaves much litter.
    with RealCore(paths.config, {"packages/sink.yaml": "kitchen_sink:\n"}) as core:
        variables = core.environment() | paths.environment()
        command, *arguments = own_module("helpers.mcp_server")
        server = StdioServerParameters(command=command, args=arguments, env=variables)
        tools = talk(server, conversation)
    assert used == {tool.name for tool in tools}
    reading = {tool.name for tool in tools if tool.annotations.read_only_hint}
    assert reading == set(READ_ONLY_TOOLS)
    assert {tool.name for tool in tools if tool.annotations.destructive_hint} == used - reading
    log = (paths.logs / "actions.jsonl").read_text().splitlines()
    assert {json.loads(line)["tool"].removeprefix("mcp ") for line in log} == used - reading


def test_an_automation_with_masked_values_is_edited_and_keeps_them(house):
    hook = {"trigger": "webhook", "webhook_id": "made-up-hook-17", "local_only": True}
    disarm = {"action": "alarm_control_panel.alarm_disarm", "data": {"code": 4711}}
    disarm["entity_id"] = "all"
    config = {
        "alias": "A",
        "triggers": [hook, {"trigger": "time", "at": "07:00:00"}],
        "actions": [disarm],
    }

    async def conversation(client):
        await call(client, "set_automation", id="masked", config=config)
        shown = (await call(client, "get_automation", id="masked"))["config"]
        assert str(shown).count("[masked-secret]") == 2
        shown["triggers"][1]["at"] = "08:00:00"
        return await call(client, "set_automation", id="masked", config=shown)

    assert "made-up" not in str(talk(build_server(house), conversation))
    saved = (house.config / "automations.yaml").read_text()
    assert all(part in saved for part in ("made-up-hook-17", "code: 4711", "08:00:00"))
    assert "masked-secret" not in saved


def test_failures_are_one_masked_line(house, core, monkeypatch):
    config = {"sequence": [{"delay": "!secret door_code"}]}
    refusal = error_of(house, "set_script", id="a", config=config)
    assert "[masked-secret]" in refusal
    assert "4711" not in refusal
    times = {"entity_id": "light.bed_light", "on_time": "7:00", "off_time": "8:00"}
    assert "has no days" in error_of(house, "schedule_entity", **times, days=["mon"])
    demo = core.ws("config/entity_registry/get", entity_id="light.bed_light")["device_id"]
    assert "does not support device removal" in error_of(house, "remove_device", device_id=demo)
    monkeypatch.setenv("HA_TOKEN", "wrong")
    assert "rejected the token" in error_of(house, "ha_status")
    monkeypatch.setenv("HA_URL", f"http://127.0.0.1:{free_port()}")
    assert error_of(house, "ha_status").endswith("Connection refused.")


def test_the_command_lists_the_tools_and_takes_an_object_sent_as_a_string(house):
    async def conversation(client):
        call = {"domain": "light", "service": "turn_on", "entity_id": '["light.bed_light"]'}
        done = await client.call_tool("call_service", call | {"data": '{"brightness": 9}'})
        assert not done.is_error, done.content
        wrong = await client.call_tool("get_state", {"entity_id": 5})
        assert "Expected `str`" in wrong.content[0].text
        return {tool.name for tool in (await client.list_tools()).tools}

    server = StdioServerParameters(command="agent-terminal", args=["mcp"], env=dict(os.environ))
    assert talk(server, conversation) >= set(READ_ONLY_TOOLS)


def test_the_agents_server_unloads_the_tools_when_idle_and_goes_on(paths):
    source = "from helpers.mcp_server.stdio import *; serve(Paths.find(), idle_s=0.05)"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([sys.executable, "-c", source], **pipes) as server:

        def ask(line):
            print(line, file=server.stdin)
            return json.loads(server.stdout.readline())

        listing = '{"id": 1, "method": "tools/list"}'
        tools, process = ask(listing)["result"], psutil.Process(server.pid)
        until(lambda: process.cmdline()[-1:] == ["helpers.mcp_server"])
        assert ask("{")["error"]["code"] == -32700
        assert not [part for part in process.memory_maps() if "msgspec" in part.path]
        assert ask('{"id": 2, "method": "prompts/list"}')["error"]["code"] == -32601
        assert ask(listing)["result"] == tools
    assert server.returncode == 0


def test_http_refuses_to_start_without_a_token():
    done = subprocess.run(["agent-terminal", "mcp", "--http"], capture_output=True, text=True)
    assert done.returncode == 1
    assert "Set BRIDGE_TOKEN" in done.stderr


def test_http_serves_only_the_holder_of_the_token(house):
    command = ["agent-terminal", "mcp", "--http", "--port", "0"]
    environment = {**os.environ, "BRIDGE_TOKEN": BRIDGE_TOKEN}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[-1]
            for header in ("", "Bearer ", "Bearer wrong", BRIDGE_TOKEN, f"Bearer {BRIDGE_TOKEN}ü"):
                with pytest.raises(HTTPError, match="401"):
                    urlopen(Request(url, b"{}", {"Authorization": header}))
            headers = {"Authorization": f"Bearer {BRIDGE_TOKEN}", "Host": "tunnel.example"}
            transport = streamable_http_client(url, http_client=httpx2.AsyncClient(headers=headers))
            status = talk(transport, lambda client: call(client, "ha_status"))
            assert status["location_name"] == "Test house"
        finally:
            server.terminate()

"""Runs one replay in a fork, and again whenever it finds one more thing to simulate."""

import gc
import importlib
import os
import resource
import signal
from typing import Any

import voluptuous as vol
from homeassistant.components.automation.config import async_validate_config_item
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.util.yaml import parse_yaml

from . import link
from .replay import Replay
from .result import Result

MAX_CPU_S = 60


def replay_in_forks(hass: HomeAssistant, job: dict[str, Any], text: str) -> None:
    Result.current = result = Result(job)
    try:  # here, so that what it imports is there for every fork
        validating = async_validate_config_item(hass, "", parse_yaml(text))
        config = hass.loop.run_until_complete(validating).raw_config  # with its blueprint filled in
    except (vol.Invalid, HomeAssistantError) as error:
        result.send(f"Home Assistant would not load it: {error}")
        return
    simulated: list[str] = []
    while True:
        reader, writer = os.pipe()
        gc.freeze()
        if not (child := os.fork()):
            _run(Replay(hass, job, config, simulated, lambda one, to=writer: _restart(to, one)))
        os.close(writer)
        with open(reader) as pipe:
            wanted = pipe.read()
        if os.waitpid(child, 0)[1]:
            result.send("The replay was ended: it needs too much memory or time.")
        if not wanted:
            return
        simulated.append(wanted)
        importlib.import_module(f"homeassistant.components.{wanted.partition('.')[0]}")


def _run(replay: Replay) -> None:
    """Send the result, and end this fork."""
    gc.enable()
    resource.setrlimit(resource.RLIMIT_CPU, (2 * MAX_CPU_S, 2 * MAX_CPU_S))
    too_slow = f"it has taken {MAX_CPU_S} s. Replay a shorter period, or look for an endless loop"
    signal.signal(signal.SIGPROF, lambda *_: Result.current.give_up(too_slow))
    signal.setitimer(signal.ITIMER_PROF, MAX_CPU_S)
    try:
        replay.hass.loop.run_until_complete(replay.run())
        Result.current.send()
    except (vol.Invalid, HomeAssistantError) as error:
        Result.current.send(str(error))
    except Exception as error:
        link.send(repr(error))
    os._exit(0)


def _restart(pipe: int, entity_id: str) -> None:
    os.write(pipe, entity_id.encode())
    os._exit(0)

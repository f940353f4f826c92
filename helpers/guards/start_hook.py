"""Starts the guard's hook: `python -I -S start_hook.py SITE_PACKAGES AGENT MODE masked|unmasked`.

The agent waits for it three times in each tool call. Doing without `site`, `runpy`, the garbage
collector and Python's tidying up saves a sixth of its time.
"""

import gc
import os
import sys

if __name__ == "__main__":
    gc.disable()
    script, packages, agent, mode, masking = sys.argv
    sys.path += [script.removesuffix("/helpers/guards/start_hook.py"), *packages.split(os.pathsep)]
    from helpers.guards.hook import respond

    print(respond(agent, mode, masking, sys.stdin.buffer.read()), end="", flush=True)
    os._exit(0)

"""A bare Home Assistant that runs automations on a clock that jumps, and acts on nothing.

It is a process of its own, so it may replace Core's functions. Never import it into Core.
"""

from . import clock  # noqa: F401  (first: Core's modules keep the clock that they find)

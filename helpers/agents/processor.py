"""The commonest reason why an agent hangs or crashes at its start."""

import platform
from pathlib import Path

NO_AVX = "This processor lacks AVX. In a virtual machine, set the CPU type to “host”."


def lacks_avx() -> bool:
    return platform.machine() == "x86_64" and " avx" not in Path("/proc/cpuinfo").read_text()

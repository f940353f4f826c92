"""Times the field tools as commands, against silent hosts and a real Modbus server."""

import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from statistics import median

from tests.fakes.field import device, modbus_server


@contextmanager
def silent_port():
    """A listener whose queue is full: the kernel drops each SYN, on every loopback address."""
    with socket.create_server(("", 0), backlog=0) as listener, ExitStack() as fillers:
        port = listener.getsockname()[1]
        for _ in range(3):
            filler = fillers.enter_context(socket.socket())
            filler.setblocking(False)
            filler.connect_ex(("127.0.0.1", port))
        yield port


def row(label, command, expected, runs=3):
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        output = subprocess.run(command.split(), capture_output=True, text=True, check=True).stdout
        times.append(time.perf_counter() - began)
        assert expected(output), output[:500]
    print(f"| {label} | {median(times):.2f} |", flush=True)


def main():
    print("| Command | Seconds |\n|---|--:|")
    with silent_port() as port:
        for bits, hosts, runs in [(24, 254, 3), (22, 1022, 1)]:
            scan = f"modbus-scan 127.1.0.0/{bits} --port {port}"
            row(
                f"`modbus-scan`, {hosts:,} silent hosts",
                scan,
                lambda out: out.count("silent") == hosts,
                runs,
            )
    with modbus_server(device()) as port:
        target = f"--host 127.0.0.1 --port {port}"
        for count in (2, 1000):
            read = f"modbus-read {target} --address 0 --count {count}"
            row(f"`modbus-read`, {count:,} registers", read, lambda out: out.count("0x") >= count)
        row(
            "`solar-toolbox sunspec`, five models",
            f"solar-toolbox sunspec {target}",
            lambda out: "SN42" in out,
        )


if __name__ == "__main__":
    main()

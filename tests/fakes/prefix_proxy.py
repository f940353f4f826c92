"""A reverse proxy that serves a port under /some/prefix/, and /frame?URL as a page with a frame."""

import select
import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


class Relay(BaseRequestHandler):
    def handle(self):
        with (
            suppress(OSError),
            socket.create_connection(("127.0.0.1", self.server.target)) as target,
        ):
            while data := (source := select.select([self.request, target], [], [])[0][0]).recv(
                65536
            ):
                if source is target:
                    self.request.sendall(data)
                elif data.startswith(b"GET /frame?"):
                    address = data.split()[1].partition(b"?")[2]
                    frame = (
                        b'<iframe src="%s" style="position:fixed;inset:40px 0 0;border:0;' % address
                    )
                    frame += b'width:100%;height:calc(100% - 40px)"></iframe>'
                    head = b'<meta name="viewport" content="width=device-width">'
                    self.request.sendall(
                        b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + head + frame
                    )
                    return
                else:
                    target.sendall(data.replace(b" /some/prefix/", b" /", 1))


@contextmanager
def prefix_proxy(target):
    server = ThreadingTCPServer(("127.0.0.1", 0), Relay)
    server.target, server.daemon_threads = target, True
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield server.server_address[1]
    finally:
        server.shutdown()
        server.server_close()

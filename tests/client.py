"""A bare websocket client, for what a browser would never send."""

import json
import os
from contextlib import suppress

import websocket

from terminal.protocol import HEADER, Opcode


class Client:
    def __init__(self, app, page=None, query="cols=80&rows=24", **settings):
        self.page = page or os.urandom(4).hex()
        url = f"ws://127.0.0.1:{app.port}/socket?token={app.token}&page={self.page}&{query}"
        settings["suppress_origin"] = "origin" not in settings  # only a browser has one
        self.socket = websocket.create_connection(url, timeout=30, **settings)
        self.output = b""

    def read(self, acknowledge=True):
        """The next JSON message, {} for output, or None once the socket has closed."""
        try:
            kind, data = self.socket.recv_data()
        except (ConnectionError, websocket.WebSocketConnectionClosedException):
            return None
        if kind == websocket.ABNF.OPCODE_BINARY:
            self.output += data
            if acknowledge:
                with suppress(OSError):
                    self.frame(Opcode.DRAWN, len(data))
            return {}
        return json.loads(data) if kind == websocket.ABNF.OPCODE_TEXT else None

    def expect(self, kind):
        while (message := self.read()) is not None:
            if message.get("type") == kind:
                return message
        raise AssertionError(f"closed before any {kind}")

    def wait_for(self, output):
        while output not in self.output:
            assert self.read() is not None

    def wait_closed(self):
        while self.read() is not None:
            pass

    def frame(self, opcode, number, payload=b""):
        self.socket.send_binary(HEADER.pack(opcode, number) + payload)

    def send(self, **message):
        self.socket.send(json.dumps(message))

    def deliver(self, text, key=None, **more):
        message = {"id": key or os.urandom(4).hex(), "view": "agent", "text": text, **more}
        self.send(type="send", **message)
        return self.expect("receipt")

    def close(self):
        self.socket.shutdown()

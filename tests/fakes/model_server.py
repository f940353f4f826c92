"""The mock model as a server at home: with a list of models, a context size and perhaps a key."""

import json

from tests.fakes.model import Handler, MockModel

MODEL = "qwen3-coder:30b"


def documents(kind, context):
    """What each kind of server answers to a GET, with the fields that bear on the context."""
    listed = {"id": MODEL, "object": "model"}
    entry, more = {
        "ollama": ({}, {"/api/ps": {"models": [{"name": MODEL, "context_length": context}]}}),
        "llama.cpp": (
            {"meta": {"n_ctx_train": 262_144}},
            {"/props": {"default_generation_settings": {"n_ctx": context}}},
        ),
        "lm-studio": (
            {},
            {
                "/api/v0/models": {
                    "data": [
                        {**listed, "max_context_length": 262_144, "loaded_context_length": context}
                    ]
                }
            },
        ),
        "openrouter": ({"name": "Qwen: Coder", "context_length": context}, {}),
        "other": ({}, {}),
    }[kind]
    return {"/v1/models": {"data": [{"id": "a-small-one"}, listed | entry]}, **more}


class ModelServer(MockModel):
    def __init__(self):
        super().__init__()
        self.server.RequestHandlerClass = ServerHandler
        self.key, self.heard = "", []  # the request line and headers of all that came
        self.documents = documents("ollama", 65_536)
        usual = self.steer
        self.steer = lambda request: (
            ("CALL", 'get_state {"entity_id": "light.kitchen"}')
            if [tool["name"] for tool in request.get("tools", ())] == ["get_state"]
            else usual(request)
        )


class ServerHandler(Handler):
    def parse_request(self):
        if not super().parse_request():
            return False
        model = self.server.model
        model.heard.append(f"{self.requestline}\n{self.headers}")
        if model.key and self.headers["Authorization"] != f"Bearer {model.key}":
            self.rfile.read(int(self.headers["Content-Length"] or 0))
            self.answer(401, {"error": {"message": "Invalid API Key"}})
            return False
        return True

    def do_GET(self):  # noqa: N802
        document = self.server.model.documents.get(self.path)
        self.answer(200 if document else 404, document)

    def answer(self, status, document):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

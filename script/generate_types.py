"""Write the page's TypeScript types from the Python ones. With --check, fail if they differ."""

import inspect
import json
import re
import sys
from pathlib import Path
from typing import Any, get_type_hints

from msgspec import inspect as types

from helpers.tasks.records import Status
from terminal import protocol
from terminal.operations.table import FOR_PAGE

ROOT = Path(__file__).parents[1]
SCALARS = {
    types.AnyType: "unknown",
    types.BoolType: "boolean",
    types.FloatType: "number",
    types.IntType: "number",
    types.NoneType: "null",
    types.StrType: "string",
}


class Module:
    """Collects the declarations of one TypeScript file."""

    def __init__(self, source: str) -> None:
        self.parts = [f"// Generated from {source} by script/generate_types.py. Do not edit."]
        self._classes: dict[str, type] = {}
        self._aliases: dict[str, str] = {}

    def alias(self, name: str, annotation: Any) -> None:
        text = self.type_of(annotation)
        self._aliases[text] = name
        self.parts.append(f"export type {name} = {text};")

    def type_of(self, annotation: Any, *, with_defaults: bool = False) -> str:
        """Return the TypeScript type. `with_defaults` makes fields that have one optional."""
        return self._render(types.type_info(annotation), with_defaults)

    def _render(self, kind: types.Type, with_defaults: bool) -> str:
        match kind:
            case types.LiteralType(values=values):
                text = " | ".join(map(json.dumps, values))
                return self._aliases.get(text, text)
            case types.UnionType(types=members):
                return " | ".join(self._render(member, with_defaults) for member in members)
            case types.CollectionType(item_type=item):
                text = self._render(item, with_defaults)
                return f"({text})[]" if "|" in text else f"{text}[]"
            case types.DictType(value_type=value):
                return f"Record<string, {self._render(value, with_defaults)}>"
            case types.StructType():
                return self._declare(kind, with_defaults)
        return SCALARS[type(kind)]

    def _declare(self, struct: types.StructType, with_defaults: bool) -> str:
        name = struct.cls.__name__
        if known := self._classes.get(name):
            if known is not struct.cls:
                sys.exit(f"{known} and {struct.cls} have the same name. Rename one.")
            return name
        self._classes[name] = struct.cls
        lines = [f'  {struct.tag_field}: "{struct.tag}";'] if struct.tag else []
        for field in struct.fields:
            is_unset = "UnsetType" in str(get_type_hints(struct.cls)[field.name])
            mark = "?" if is_unset or (with_defaults and not field.required) else ""
            lines.append(f"  {field.encode_name}{mark}: {self._render(field.type, with_defaults)};")
        self.parts.append(
            "\n".join([comment(struct.cls), f"export interface {name} {{", *lines, "}"])
        )
        return name


def comment(definition: Any) -> str:
    """Return a doc comment with the docstring's first line and the place of the definition."""
    summary = inspect.cleandoc(definition.__doc__ or "").partition("\n")[0]
    file = Path(inspect.getfile(definition)).relative_to(ROOT)
    return f"/** {summary} @see {file} {definition.__name__} */".replace("  ", " ")


def protocol_module() -> Module:
    module = Module("terminal/protocol.py")
    opcodes = ", ".join(f"{code.name.lower()}: {code.value}" for code in protocol.Opcode)
    module.parts.append(
        f"export const Opcode = {{ {opcodes} }} as const;\n"
        f"export const HEADER_BYTES = {protocol.HEADER.size};\n"
        f"export const MAX_PAYLOAD_BYTES = {protocol.MAX_FRAME_BYTES - protocol.HEADER.size};\n"
        f"export const ECHO_WAIT_MS = {protocol.ECHO_WAIT_MS};"
    )
    for name in ("AgentState", "Topic", "PageMessage", "ServerMessage"):
        module.alias(name, getattr(protocol, name))
    module.type_of(protocol.Greeting)
    return module


def operations_module() -> Module:
    """Return a function for each operation, such as `desk.undo` for "desk/undo"."""
    module, groups = Module("terminal/operations/table.py"), dict[str, list[str]]()
    module.parts.append('import { call } from "./call";')
    module.alias("TaskState", Status)
    for name, operation in FOR_PAGE.items():
        group, member = re.sub(r"-(.)", lambda match: match[1].upper(), name).split("/")
        hints = get_type_hints(function := operation.load())
        parameter = argument = ""
        if "request" in hints:
            parameter = f"request: {module.type_of(hints['request'], with_defaults=True)}"
            argument = ", request"
        reply = module.type_of(hints["return"])
        body = f'({parameter}) => call<{reply}>("{name}"{argument})'
        groups.setdefault(group, []).append(f"  {comment(function)}\n  {member}: {body},")
    for group, members in groups.items():
        module.parts.append("\n".join([f"export const {group} = {{", *members, "};"]))
    return module


def main() -> None:
    modules = {"link/protocol.ts": protocol_module(), "panels/operations.ts": operations_module()}
    for name, module in modules.items():
        file, text = ROOT / "terminal/static" / name, "\n\n".join(module.parts) + "\n"
        if "--check" not in sys.argv:
            file.write_text(text)
        elif file.read_text() != text:
            sys.exit(f"{file} is out of date. Run: .venv/bin/python script/generate_types.py")


if __name__ == "__main__":
    main()

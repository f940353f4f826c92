"""Takes checkpoints round each tool call that may change something.

A call that waits for approval has not begun. No hook tells when it does, so a shell and our own
tools say so themselves, and an edit's own part is worked out afterwards.
"""

import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from helpers.agents.events import ToolCall
from helpers.base.errors import UserError
from helpers.base.paths import WAITING_MARK, Paths
from helpers.changes.calls import Call, load_calls, save_calls
from helpers.changes.checkpoints import add_step, close, recording, running_turn, take_step
from helpers.changes.edits import before_edits
from helpers.changes.history import History
from helpers.changes.other_folders import note_named
from helpers.changes.signals import announce
from helpers.changes.versions import Change, CoreChange, blob_of, shown
from helpers.changes.working_tree import WorkingTree, save_contents

MAX_TEXT = 20_000
MAX_WORDS = 200


def on_called(paths: Paths, agent: str, call: ToolCall) -> None:
    """Record what the owner has changed so far, and count the call as running."""
    with recording(paths) as history:
        if not (turn := running_turn(history, call.session)):
            if call.session not in history.fact("sessions", {}):
                return  # an agent that was started by hand has no turns
            # An agent may go back to work with no prompt, as when a background command ends.
            turn = history.add("turn", "", history.step, session=call.session, agent=agent)
        note_named(history, _words_of(call), call.folder)
        take_step(history)
        if call.kind == "edit":
            files = tuple(_history_path(paths, call.folder, file) for file in call.files)
            new = Call(turn.id, _key(call), "edit", files=files)
        elif call.kind == "shell":
            new = Call(turn.id, _key(call), "shell", call.text[:MAX_TEXT])
        else:
            new = Call(turn.id, _key(call), "tool", call.tool)
        save_calls(history, [*(one for one in load_calls(history) if one[:2] != new[:2]), new])


def on_waiting(paths: Paths, call: ToolCall) -> None:
    """Count a call as not begun: the user is being asked about it."""
    with recording(paths) as history:
        turn = running_turn(history, call.session)

        def waits(one: Call) -> bool:
            """Codex may turn a shell command into the edit that it asks about."""
            is_own = turn and one.entry == turn.id
            is_wrapper = is_own and call.files and all(file in one.text for file in call.files)
            return one.key == _key(call) or bool(is_wrapper)

        calls = load_calls(history)
        save_calls(
            history, [one._replace(is_running=False) if waits(one) else one for one in calls]
        )
    if call.kind == "shell":
        (paths.run / WAITING_MARK).touch()


def on_shell_started(paths: Paths, command_line: str) -> None:
    """Begin the waiting call that a shell is about to run, if it is one."""
    with recording(paths) as history:
        line = _unquoted(command_line)
        waiting = [
            call for call in load_calls(history) if call.kind == "shell" and not call.is_running
        ]
        if started := [call for call in waiting if _unquoted(call.text) in line]:
            _begin(history, started[-1])
        if len(waiting) <= bool(started):
            (paths.run / WAITING_MARK).unlink(missing_ok=True)


def on_finished(paths: Paths, call: ToolCall) -> None:
    """Record what the call has changed."""
    with recording(paths) as history:
        calls = load_calls(history)
        if not (own := next((one for one in calls if one.key == _key(call)), None)):
            return
        tree = save_contents(history)
        if not own.is_running and own.kind == "edit":
            tree = _split_off_owners_edits(history, tree, call)
        others = [one for one in calls if one != own]
        save_calls(history, [*others, own._replace(is_running=True)])
        add_step(history, tree)
        history.add_core_changes(own.entry, _beyond_reach(paths, call, own, tree))
        if not call.input.get("run_in_background"):  # that one may write until the turn ends
            save_calls(history, others)


@contextmanager
def own_tool_call(paths: Paths, tool: str) -> Iterator[list[CoreChange]]:
    """Record one call of our MCP tools, with what the block adds to the list.

    It belongs to the turn that made it, or else to an entry of its own. The tool runs even if
    there can be no checkpoint.
    """
    call, changes = None, list[CoreChange]()
    with suppress(UserError, OSError), recording(paths) as history:
        made = [
            one
            for one in load_calls(history)
            if one.kind == "tool" and one.text.endswith(f"__{tool}")
        ]
        if made:
            call = _begin(history, made[-1])
        else:
            call = _begin_alone(history, f"{tool}, by another MCP client")
    try:
        yield changes
    finally:
        if call:
            _finish_own(paths, call, changes)


@contextmanager
def own_command(paths: Paths, command: str, changes: list[CoreChange]) -> Iterator[None]:
    """Record a command that edits files too: with the agent's turn, or as one entry of its own.

    What the block adds to `changes` is recorded with it, and taken off the list.
    """
    call = None
    with suppress(UserError, OSError), recording(paths) as history:
        call = None if _calling_turn(history) else _begin_alone(history, command)
    try:
        yield
    finally:
        if call:
            _finish_own(paths, call, changes)
        elif changes:
            add_core_changes(paths, command, changes)
        changes.clear()


def add_core_changes(paths: Paths, command: str, changes: list[CoreChange]) -> None:
    """Record what one of our commands did through Core: with the agent's turn, or by itself."""
    with suppress(UserError, OSError), recording(paths) as history:
        if turn := _calling_turn(history):
            history.add_core_changes(turn, changes)
        else:
            entry = history.add("tool", command, history.step, stop=history.step)
            history.add_core_changes(entry.id, changes)
            announce(paths)


def add_irreversible(paths: Paths, command: str) -> None:
    """Record that one of our commands has changed something that has no undo."""
    add_core_changes(paths, command, [CoreChange.irreversible(f"Ran {command}")])


def _calling_turn(history: History) -> int | None:
    """Return the turn whose command this process is, if an agent runs it."""
    sessions = {entry.id: entry.session for entry in history.running()}
    shells = [call.entry for call in load_calls(history) if call.kind == "shell"]
    # Each agent names its session in some variable of its commands.
    own = [entry for entry in shells if sessions[entry] in os.environ.values()]
    is_agents = "AGENT_TERMINAL_PYTHON" in os.environ  # set for the agent's commands alone
    return (own or shells)[-1] if shells and is_agents else None


def _begin_alone(history: History, title: str) -> Call:
    take_step(history)
    call = Call(history.add("tool", title, history.step).id, "", "tool")
    save_calls(history, [*load_calls(history), call])
    return call


def _finish_own(paths: Paths, call: Call, changes: list[CoreChange]) -> None:
    with suppress(UserError, OSError), recording(paths) as history:
        history.add_core_changes(call.entry, changes)
        take_step(history)
        save_calls(history, [one for one in load_calls(history) if one != call])
        for entry in history.running():
            if entry.id == call.entry and entry.kind == "tool":
                close(history, entry)


def _begin(history: History, call: Call) -> Call:
    if not call.is_running:
        take_step(history)
    running = call._replace(is_running=True)
    save_calls(history, [running if one == call else one for one in load_calls(history)])
    return running


def _split_off_owners_edits(history: History, tree: WorkingTree, call: ToolCall) -> WorkingTree:
    """Record what the owner saved to an edit's files while it waited, and return the rest."""
    owners, rest = [], []
    for change in tree.changes:
        edits = [
            e
            for e in call.edits
            if _history_path(history.paths, call.folder, e.path) == change.path
        ]
        if edits and change.before and change.before.blob and change.after and change.after.blob:
            contents = history.blobs.read([change.before.blob, change.after.blob])
            old, new = contents[change.before.blob], contents[change.after.blob]
            if (between := before_edits(change.path, old, new, edits)) != old:
                with history.blobs.writing() as keep:
                    keep(between)
                version = change.after._replace(blob=blob_of(between))
                owners.append(Change(change.path, change.before, version))
                change = change._replace(before=version)
        rest.append(change)
    if owners:
        add_step(history, tree._replace(changes=owners, files={}, uncovered={}))
    return tree._replace(changes=rest)


def _beyond_reach(paths: Paths, call: ToolCall, own: Call, tree: WorkingTree) -> list[CoreChange]:
    """Return a note for each place that a call names and that no checkpoint looks into."""
    unseen = tuple(f"{path}/" for path in tree.scan.unseen)
    roots = tuple(f"{root}/" for root in paths.other_folders)
    notes = []
    for word in dict.fromkeys(_words_of(call)):
        path = _history_path(paths, call.folder, word)
        is_elsewhere = path.startswith("/") and not path.startswith(roots) and own.kind == "edit"
        is_unseen = f"{path}/".startswith(unseen) and path not in tree.scan.named
        if is_elsewhere or (is_unseen and (own.kind == "edit" or "/" in word)):
            verb = "Changed" if own.kind == "edit" else "May have changed"
            notes.append(f"{verb} {shown(path)}, of which no copy is kept")
    return list(map(CoreChange.irreversible, notes))


def _words_of(call: ToolCall) -> list[str]:
    """Return the files that a call names, or for a command each word that could be one."""
    if call.kind != "shell":
        return list(call.files)
    words = re.findall(r""""([^"\n$]+)"|'([^'\n]+)'|([\w./*?@+-]+)""", call.text[:MAX_TEXT])
    return [
        word
        for parts in words[:MAX_WORDS]
        if (word := "".join(parts))[0] != "-" and len(word) < 300
    ]


def _history_path(paths: Paths, folder: str, name: str) -> str:
    """Return a path as the history knows it: relative in the config folder, else absolute."""
    return os.path.realpath(os.path.join(folder, name)).removeprefix(f"{paths.config}/")


def _key(call: ToolCall) -> str:
    """Return what is the same in each of a call's hooks, not all of which carry its id."""
    what = call.text if call.kind == "shell" else (call.tool, call.edits or call.input)
    return f"{call.session} {zlib.crc32(ascii(what).encode())}"


def _unquoted(command: str) -> str:
    return re.sub(r"""[\\'"\s]""", "", command)


if __name__ == "__main__":  # `shell-startup` runs this while a command waits for approval
    with suppress(UserError, OSError):
        on_shell_started(Paths.find(), sys.argv[1])

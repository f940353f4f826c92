// An undo happens at one tap, unless the server has something to show first.
import { type Child, el, fill } from "../base/dom";
import { call, type Desk } from "./desk";
import { fileView } from "./diff";
import { list, plural, some, when } from "./parts";
import type { Preview, Undone, UndoRequest } from "./types";

const NAMED = 5;

export async function undo(desk: Desk, request: UndoRequest): Promise<void> {
  const reply = await call("undo", request);
  if ("preview" in reply) ask(desk, request, reply.preview);
  else report(desk, reply);
}

function report(desk: Desk, { id, restored, refused, reloaded, not_reloaded }: Undone): void {
  desk.tell(
    Object.keys(refused).length || not_reloaded ? "warn" : "good",
    el("h3", {}, reloaded?.length ? "Undone and reloaded" : "Undone"),
    el("p", {}, some(restored.slice(0, NAMED), restored.length)),
    not_reloaded && el("p", {}, not_reloaded),
    ...refusals(refused),
    el(
      "div",
      { class: "row" },
      desk.action("Redo", () => undo(desk, { id })),
    ),
  );
}

function ask(desk: Desk, request: UndoRequest, preview: Preview): void {
  const { entry, conflicts, overlaps, refused, token } = preview;
  const steps = Object.keys(preview.steps);
  if (!steps.length) {
    const reasons = refusals(refused);
    const fine = el("p", {}, "The files are already as they were before it.");
    return desk.tell(
      "warn",
      el("h3", {}, "Nothing was undone"),
      ...(reasons[0] ? reasons : [fine]),
    );
  }
  const others = steps.filter((name) => !conflicts.some((file) => file.name === name));
  desk.tell(
    "warn",
    el("h3", {}, `Undo ${plural(steps.length, "file")}?`),
    el("p", {}, some(steps.slice(0, NAMED), steps.length)),
    entry.state === "running" && el("p", {}, "The agent is still at work, and may edit again."),
    overlaps.length > 0 &&
      el("p", {}, "These turns ran at the same time, so some of the changes may be theirs:"),
    overlaps.length > 0 && list(overlaps.map((other) => `${when(other.time)}: ${other.title}`)),
    conflicts.length > 0 && el("p", {}, "It would overwrite these later edits:"),
    ...conflicts.map((file) => fileView(file, true)),
    ...refusals(refused),
    el(
      "div",
      { class: "row" },
      desk.action(
        conflicts.length ? "Overwrite them" : "Undo anyway",
        () => undo(desk, { ...request, consent: token }),
        { class: "primary" },
      ),
      conflicts.length > 0 &&
        others.length > 0 &&
        desk.action("Undo only the rest", () => undo(desk, { ...request, keep_later: true })),
      desk.action("Cancel", () => fill(desk.news)),
    ),
  );
}

function refusals(refused: Record<string, string>): Child[] {
  const byReason = new Map<string, string[]>();
  for (const [name, why] of Object.entries(refused)) {
    byReason.set(why, [...(byReason.get(why) ?? []), name]);
  }
  return [...byReason].map(([why, names]) =>
    el("p", {}, el("b", {}, `Not restored: ${some(names.slice(0, NAMED), names.length)}. `), why),
  );
}

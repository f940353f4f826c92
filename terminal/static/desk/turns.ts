// The list of turns and checkpoints, each of which unfolds into its diffs.
import { el, fill } from "../base/dom";
import { call, type Desk, messageOf } from "./desk";
import { fileView } from "./diff";
import { fold, list, plural, redraw, some, tag, when } from "./parts";
import type { Overview, Summary } from "./types";
import { undo } from "./undo";

const OPEN_LINES = 300; // past this many, further files start folded

export function turnsView(desk: Desk): HTMLElement {
  const count = el("p", { class: "grow", role: "status" }, "Loading…");
  const checkpoint = desk.action("Checkpoint", () => call("checkpoint"));
  const turns = el("div", { class: "turns" });
  const foot = el("div", { class: "stack" });
  let rows = new Map<number, Row>();

  desk.onState(({ changes, problem }) => {
    checkpoint.hidden = !changes;
    count.textContent = changes ? liveCount(changes) : problem;
    if (!changes) return;
    const isFirst = !rows.size;
    rows = new Map(changes.entries.map(({ id }) => [id, rows.get(id) ?? new Row(desk)]));
    for (const entry of changes.entries) rows.get(entry.id)?.show(entry);
    const elements = [...rows.values()].map((row) => row.element);
    const { entries } = changes;
    const latest =
      entries.find(({ kind }) => kind === "turn") ?? entries.find(({ count }) => count);
    const row = latest && !latest.is_routine && rows.get(latest.id);
    if (isFirst && row) row.element.open = true;
    redraw(turns, [...rows.keys()], () => elements);
    redraw(foot, [!rows.size, changes.older, changes.covered, changes.left_out], () => [
      !rows.size &&
        el("p", { class: "muted" }, "Each turn that changes a file will appear here, to undo."),
      changes.older > 0 && desk.action("Show older", () => desk.showOlder()),
      coverage(changes),
    ]);
  });
  return el("div", { class: "stack" }, el("div", { class: "row" }, count, checkpoint), turns, foot);
}

function liveCount({ changed_now, entries }: Overview): string {
  const files = changed_now ? plural(changed_now, "file") : "No files";
  const isRunning = entries.some((entry) => entry.state === "running");
  return `${files} changed ${isRunning ? "in this turn" : "since the last checkpoint"}`;
}

function coverage({ covered, left_out }: Overview): HTMLElement {
  const groups = left_out.map(({ reason, names, count }) =>
    el("span", {}, el("b", {}, `${reason}: `), some(names, count)),
  );
  const total = left_out.reduce((sum, group) => sum + group.count, 0);
  return fold(
    "coverage",
    `${plural(covered, "file")} covered, ${total.toLocaleString()} left out`,
    el("p", { class: "muted" }, "Changes to what is left out are not shown, and cannot be undone."),
    list(groups),
  );
}

class Row {
  private readonly head = el("summary");
  private readonly body = el("div", { class: "stack" });
  readonly element = el("details", { class: "turn" }, this.head, this.body);
  private entry: Summary | undefined;
  private loaded: number | undefined;

  constructor(private readonly desk: Desk) {
    this.element.addEventListener("toggle", () => this.load());
  }

  show(entry: Summary): void {
    this.entry = entry;
    const facts = [when(entry.time), entry.agent, some(entry.names, entry.count) || "no changes"];
    redraw(this.head, entry, () => [
      el(
        "span",
        { class: "grow" },
        el("span", { class: entry.is_routine ? "muted" : "headline" }, entry.title),
        el("span", { class: "muted" }, facts.filter(Boolean).join(" · ")),
      ),
      entry.state !== "done" && tag(entry.state, entry.state === "running" ? "accent" : "warn"),
      entry.overlaps.length > 0 && tag("overlap", "warn"),
      entry.id > 0 && el("span", { class: "muted" }, `#${entry.id}`),
    ]);
    this.load();
  }

  private async load(): Promise<void> {
    const { desk, entry } = this;
    if (!entry || !this.element.open || this.loaded === entry.revision) return;
    this.loaded = entry.revision;
    if (!this.body.firstChild) fill(this.body, el("p", { class: "muted" }, "Loading…"));
    try {
      const { id } = entry;
      const { files } = await call("detail", { id });
      if (this.loaded !== entry.revision) return;
      const undoFile = (name: string) =>
        desk.action("Undo this file", () => undo(desk, { id, files: [name] }));
      const label = entry.kind === "turn" ? "Undo this turn" : "Undo these changes";
      let lines = 0;
      redraw(this.body, performance.now(), () => [
        files.length
          ? el(
              "div",
              { class: "row" },
              desk.action(label, () => undo(desk, { id })),
            )
          : el("p", { class: "muted" }, "Nothing had changed since the checkpoint before."),
        ...files.map((file) => {
          const isOpen = lines < OPEN_LINES && !file.name.startsWith(".storage/");
          lines += file.lines.length + 10;
          return fileView(file, isOpen, files.length > 1 && undoFile(file.name));
        }),
      ]);
    } catch (error) {
      this.loaded = undefined;
      fill(this.body, el("p", { class: "bad" }, messageOf(error)));
    }
  }
}

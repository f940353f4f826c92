// The chats, most recent first, beside a handle that sets their width.

import { postJson } from "../base/api";
import { button, el, fill } from "../base/dom";
import { load, save } from "../base/storage";
import { type Entry, type Listing, STATUSES } from "./types";

const PAGE = 30;
const WIDTH = { least: 160, most: 520, step: 20, key: "chats-width" };

export class ChatList {
  private readonly rows = el("ul");
  private readonly older = button("Load older", () => this.guard(this.load(this.entries.length)), {
    hidden: "",
  });
  readonly element = el("nav", { "aria-label": "Chats" });
  readonly handle = el("div", {
    class: "handle",
    role: "separator",
    tabindex: "0",
    "aria-label": "Width of the list",
    "aria-orientation": "vertical",
    "aria-valuemin": `${WIDTH.least}`,
    "aria-valuemax": `${WIDTH.most}`,
  });
  private entries: Entry[] = [];
  private chosen = "";
  private drawn = "";

  constructor(
    private readonly choose: (id: string) => void,
    private readonly guard: (work: Promise<unknown>) => unknown,
  ) {
    const fresh = button("New chat", () => choose(""), { class: "primary" });
    this.element.append(fresh, this.rows, this.older);
    this.makeResizable();
  }

  /** A chat that changes moves to the first page, so that page alone keeps the list current. */
  async load(offset = 0): Promise<void> {
    const page = await postJson<Listing>("api/tasks/list", { limit: PAGE, offset, summary: true });
    const ids = new Set(page.tasks.map((entry) => entry.task_id));
    const oldest = page.tasks.at(-1)?.updated_at ?? "";
    const rest = this.entries.filter((entry) => !ids.has(entry.task_id));
    const joins = page.next_offset !== null && rest.length < this.entries.length;
    const below = joins ? rest.filter((entry) => entry.updated_at < oldest) : [];
    this.entries = offset ? [...rest, ...page.tasks] : [...page.tasks, ...below];
    if (offset || !below.length) this.older.hidden = page.next_offset === null;
    this.draw();
  }

  mark(id: string): void {
    this.chosen = id;
    this.draw();
  }

  forget(id: string): void {
    this.entries = this.entries.filter((entry) => entry.task_id !== id);
  }

  private draw(): void {
    const rows = this.entries.map(({ task_id, title, status, updated_at }) => {
      const time = new Date(updated_at).toLocaleString([], {
        dateStyle: "short",
        timeStyle: "short",
      });
      return { id: task_id, title, status, note: `${STATUSES[status]} · ${time}` };
    });
    const drawn = JSON.stringify([rows, this.chosen]);
    if (drawn === this.drawn) return; // a tap that is under way would be lost
    this.drawn = drawn;
    const hadFocus = this.rows.contains(document.activeElement);
    const items = rows.map(({ id, title, status, note }) => {
      const label = [el("b", {}, title), el("small", { class: status }, note)];
      const current = { "aria-current": `${id === this.chosen}` };
      return el(
        "li",
        {},
        button(label, () => this.choose(id), current),
      );
    });
    fill(this.rows, ...items, !items.length && el("li", { class: "muted" }, "No chats yet."));
    if (hadFocus) this.rows.querySelector<HTMLElement>("[aria-current=true]")?.focus();
  }

  private makeResizable(): void {
    const { handle, element } = this;
    const resize = (wanted: number) => {
      const width = Math.round(Math.min(WIDTH.most, Math.max(WIDTH.least, wanted)));
      element.style.setProperty("--width", `${width}px`);
      handle.ariaValueNow = `${width}`;
      save(WIDTH.key, width);
    };
    resize(load(WIDTH.key, 260));
    handle.addEventListener("pointerdown", (event) => {
      event.preventDefault();
      handle.setPointerCapture(event.pointerId);
    });
    handle.addEventListener("pointermove", ({ pointerId, clientX }) => {
      if (handle.hasPointerCapture(pointerId))
        resize(clientX - element.getBoundingClientRect().left);
    });
    handle.addEventListener("keydown", ({ key }) => {
      const way = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (way) resize(element.offsetWidth + way * WIDTH.step);
    });
  }
}

// Small pieces of wording and layout.
import { type Child, el, fill } from "../base/dom";

export const plural = (count: number, noun: string) =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export const some = (names: string[], count: number) =>
  names.join(", ") + (count > names.length ? ` and ${count - names.length} more` : "");

export function when(seconds: number): string {
  if (!seconds) return "Now";
  const date = new Date(seconds * 1000);
  const isToday = date.toDateString() === new Date().toDateString();
  const day = isToday ? {} : ({ month: "short", day: "numeric" } as const);
  return date.toLocaleString([], { ...day, hour: "numeric", minute: "2-digit" });
}

export const tag = (text: string, tone = "") => el("span", { class: `tag ${tone}` }, text);

export const list = (items: Child[]) => el("ul", {}, ...items.map((item) => el("li", {}, item)));

export const fold = (name: string, label: string, ...children: Child[]) =>
  el("details", { "data-fold": name }, el("summary", {}, label), ...children);

/** Draws again only when `source` differs, and leaves open what the user has unfolded. */
export function redraw(element: HTMLElement, source: unknown, draw: () => Child[]): void {
  const key = JSON.stringify(source);
  if (drawn.get(element) === key) return;
  drawn.set(element, key);
  const folds = () => [...element.querySelectorAll<HTMLDetailsElement>("[data-fold]")];
  const was = new Map(folds().map((each) => [each.dataset.fold, each.open]));
  fill(element, ...draw());
  for (const each of folds()) each.open = was.get(each.dataset.fold) ?? each.open;
}

const drawn = new WeakMap<HTMLElement, string>();

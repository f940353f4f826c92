// Things to tell the user: a notice stays below the terminal, a toast fades.
import { isUnreachable, messageOf } from "./api";
import { byId, type Child, el, fill } from "./dom";
import { iconButton } from "./icons";

const TOAST_MS = 2500;
const shown = (key: string) => document.querySelector(`[data-notice="${CSS.escape(key)}"]`);

export interface Notice {
  text: string;
  tone?: "warn" | "bad";
  quote?: string;
  actions?: Child[];
  /** It cannot be dismissed. */
  fixed?: boolean;
  onDismiss?: () => void;
}

/** Shows a notice in place of the last one with this key; with none, removes that. */
export function notify(key: string, notice?: Notice): void {
  shown(key)?.remove();
  if (!notice) return;
  const dismiss = () => {
    notify(key);
    notice.onDismiss?.();
  };
  const element = el(
    "section",
    { class: `notice ${notice.tone ?? ""}`, "data-notice": key },
    el(
      "div",
      { class: "grow" },
      el("p", {}, notice.text),
      notice.quote && el("pre", { tabindex: "0" }, notice.quote),
      notice.actions && el("div", { class: "row" }, ...notice.actions),
    ),
    !notice.fixed && iconButton("close", "Dismiss", dismiss),
  );
  byId("notices").append(element);
}

export const isShown = (key: string) => !!shown(key);

export function complain(error: unknown): void {
  notify(isUnreachable(error) ? "unreachable" : "error", { text: messageOf(error), tone: "bad" });
}

export function toast(text: string): void {
  const element = el("span", {}, text);
  fill(byId("toast"), element);
  setTimeout(() => element.remove(), TOAST_MS);
}

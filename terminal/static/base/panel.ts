// A panel slides over the terminal: from the side on a desktop, over the whole of a phone.
import { type Child, el } from "./dom";
import { iconButton } from "./icons";

export interface Panel {
  /** Fires `close`. */
  dialog: HTMLDialogElement;
  body: HTMLElement;
  close(): void;
}

export function openPanel(title: string, ...children: Child[]): Panel {
  const panel = buildPanel(title, ...children);
  panel.dialog.showModal();
  return panel;
}

/** For a panel that shows itself. */
export function buildPanel(title: string, ...children: Child[]): Panel {
  const close = () => dialog.close();
  const body = el("div", { class: "body" }, ...children);
  const heading = el("h2", { class: "grow" }, title);
  const dialog: HTMLDialogElement = el(
    "dialog",
    { class: "panel", "aria-label": title },
    el("div", { class: "title" }, heading, iconButton("close", "Close", close)),
    body,
  );
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("mousedown", (event) => event.target === dialog && close()); // its backdrop
  document.body.append(dialog);
  return { dialog, body, close };
}

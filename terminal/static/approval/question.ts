// What a card asks, and its two views: below the terminal, and over the whole screen.
import { button, type Child, el } from "../base/dom";
import { icon } from "../base/icons";
import { openPanel, type Panel } from "../base/panel";
import type { ApprovalRequest, Choice } from "../link/protocol";
import { requestView } from "./request";

const UNSEEN_MS = 400; // a tap this soon was meant for what was there before

export interface Question {
  id: string;
  /** Who asks, such as "Codex". */
  asker: string;
  request: ApprovalRequest;
  /** With none, it is a request for approval. */
  choices: Choice[];
  /** Names what it comes from, and opens that. */
  origin?: [label: string, open: () => void];
  approve(): void;
  deny(message: string): void;
  choose?(key: string): void;
  /** Where it can be answered instead. */
  toTerminal?(): void;
}

export class Card {
  readonly element: HTMLElement;
  private full: Panel | undefined;

  constructor(private readonly question: Question) {
    this.element = compactView(question, (toWrite) => this.expand(toWrite));
  }

  /** Whether it asks for approval of more than it has room to show. */
  get hidesRequest(): boolean {
    return !this.question.choices.length && this.element.classList.contains("cut");
  }

  expand(toWrite = false): void {
    this.full = fullView(this.question, toWrite);
  }

  remove(): void {
    this.element.remove();
    this.full?.close();
  }
}

/** Approve is offered only while the whole request is in sight. */
function compactView(question: Question, expand: (toWrite: boolean) => void): HTMLElement {
  const { choices, request, toTerminal } = question;
  const content = contentOf(question);
  const window = el("div", { class: "window" }, content);
  const showAll = button("Show all", () => expand(false), { class: "primary", hidden: "" });
  const approve = approveButton(question);
  setTimeout(() => approve?.removeAttribute("disabled"), UNSEEN_MS);
  const others = choices.length
    ? [button("Cancel", () => question.deny("")), toTerminal && button("Hide", toTerminal)]
    : [
        button("Deny", () => question.deny("")),
        !request.problem && button("Deny and say why", () => expand(true)),
      ];
  const view = el(
    "section",
    { class: "question", "aria-label": `${question.asker} asks`, "aria-live": "polite" },
    window,
    el("div", { class: "row" }, approve, showAll, terminalButton(question), ...others),
  );
  const watch = new ResizeObserver(() => {
    if (!view.isConnected) return watch.disconnect();
    const isCut = content.offsetHeight > window.clientHeight + 1;
    view.classList.toggle("cut", isCut);
    showAll.hidden = !isCut || !!request.problem;
    if (approve) approve.hidden = isCut;
  });
  for (const element of [window, content]) watch.observe(element);
  return view;
}

/** Approve is offered once the end of the request has been in sight. */
function fullView(question: Question, toWrite: boolean): Panel {
  const end = el("div", { class: "end" });
  const panel = openPanel(`${question.asker} asks`, el("div", {}, contentOf(question), end));
  panel.dialog.classList.add("full-request");
  if (question.choices.length) return panel;
  const { body } = panel;
  const approve = approveButton(question);
  const readOn = () => body.scrollBy(0, body.clientHeight * 0.85);
  const more = button(["Read on", icon("down")], readOn, { class: "primary" });
  const why = el("input", { "aria-label": "Why you deny it", placeholder: "To deny, say why" });
  const deny = () => question.deny(why.value.trim());
  why.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && deny());
  // Approve has a place of its own, so that one tap too many on "Read on" does nothing.
  const buttons = [terminalButton(question), approve, button("Deny", deny), approve && more];
  const watch = new IntersectionObserver((entries) => {
    if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
    watch.disconnect();
    more.style.visibility = "hidden";
    if (approve) approve.disabled = false;
  });
  watch.observe(end);
  panel.dialog.append(el("footer", { class: "row" }, why, el("div", { class: "row" }, ...buttons)));
  if (toWrite) why.focus();
  return panel;
}

function contentOf(question: Question): HTMLElement {
  const content = requestView(question.request);
  const { origin } = question;
  if (origin) content.firstElementChild?.after(button(...origin, { class: "origin" }));
  for (const { key, label, detail } of question.choices) {
    const face = [el("span", {}, label), detail && el("span", { class: "muted" }, detail)];
    content.append(button(face, () => question.choose?.(key), { class: "choice" }));
  }
  return content;
}

function approveButton({ request, choices, approve }: Question): HTMLButtonElement | undefined {
  if (request.problem || choices.length) return;
  return button("Approve", approve, { class: "primary", disabled: "" });
}

function terminalButton({ request, toTerminal }: Question): Child {
  return (
    request.problem && toTerminal && button("Go to the terminal", toTerminal, { class: "primary" })
  );
}

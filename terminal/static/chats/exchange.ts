// One prompt, what the agent did about it, and its answer.
import { address } from "../base/api";
import { button, type Child, el } from "../base/dom";
import { markdown } from "./markdown";
import { type Approval, type Exchange, isActive, STATUSES } from "./types";

export interface Actions {
  answer(request: Approval, approve: boolean): unknown;
  review(): unknown;
  undo(change: number): unknown;
}

const STEP_LABELS: Record<string, string> = { command: "Run", edit: "Edit", tool: "Use" };

export function exchangeView(exchange: Exchange, actions: Actions): HTMLElement {
  const { status, request, change, question, problems } = exchange;
  const isAnswer = status === "completed" || status === "needs_input";
  const text = exchange.details || (question ? "" : exchange.summary);
  const asks = request?.approved === null;
  return el(
    "article",
    {},
    el("p", { class: "prompt" }, exchange.prompt),
    activityView(exchange),
    asks && requestView(request, actions),
    !isAnswer &&
      !asks &&
      el("p", { class: `state ${status}` }, exchange.stopping ? "Stopping" : STATUSES[status]),
    !isAnswer && !text.startsWith(exchange.summary) && note(exchange.summary),
    ...problems.slice(1).map(note),
    text && markdown(text),
    question && el("div", { class: "ask" }, markdown(question)),
    exchange.attachments.length > 0 &&
      el("div", { class: "pictures" }, ...exchange.attachments.map(picture)),
    change !== null &&
      el(
        "div",
        { class: "row" },
        button("Undo", () => actions.undo(change), problems.length ? { class: "primary" } : {}),
        button("See the changes", actions.review),
      ),
  );
}

export function answerButtons(request: Approval, answer: Actions["answer"]): HTMLElement[] {
  return [
    button("Approve", () => answer(request, true), { class: "primary" }),
    button("Deny", () => answer(request, false)),
  ];
}

const note = (text: string) => el("p", {}, text);

function requestView(request: Approval, actions: Actions): HTMLElement {
  const until = new Date(request.expires * 1000).toLocaleTimeString([], { timeStyle: "short" });
  return el(
    "section",
    { class: "ask", "aria-label": "Approval" },
    note(`This needs your approval. Unanswered, it is denied at ${until}.`),
    el("pre", { tabindex: "0" }, request.text),
    el("div", { class: "row" }, ...answerButtons(request, actions.answer)),
  );
}

function activityView({ activity, status }: Exchange): Child {
  if (!activity.length) return null;
  const steps = activity.map(({ kind, text }) => {
    const label = STEP_LABELS[kind];
    return el("li", { class: kind }, ...(label ? [`${label} `, el("code", {}, text)] : [text]));
  });
  return el(
    "details",
    isActive(status) ? { open: "" } : {},
    el("summary", {}, steps.length === 1 ? "1 step" : `${steps.length} steps`),
    el("ul", {}, ...steps),
  );
}

function picture(name: string): HTMLElement {
  const source = address(`api/uploads/${encodeURIComponent(name)}`).href;
  const image = el("img", { src: source, alt: name });
  const frame = button(image, () => frame.classList.toggle("large"));
  image.addEventListener("error", () => frame.replaceWith(note(`${name} is no longer stored.`)));
  return frame;
}

// Draws a request for approval. Nothing in it scrolls, and no line is cut.
import { type Child, el } from "../base/dom";
import type { ApprovalRequest, RequestPart } from "../link/protocol";

const SPELLED_OUT = /(⟨U\+[0-9A-F]+⟩)/;
const DIFF_LINES: Record<string, string> = { "+": "added", "-": "removed", "@": "muted" };

export function requestView({ title, warning, parts, problem }: ApprovalRequest): HTMLElement {
  return el(
    "div",
    { class: "request" },
    el("h2", {}, ...marked(title)),
    ...[problem, warning].map((text) => text && el("p", { class: "warning" }, text)),
    ...parts.flatMap((part) => [
      part.label && el("p", { class: "label" }, ...marked(part.label)),
      part.text && el("pre", { class: part.kind }, ...lines(part)),
    ]),
  );
}

/** Each line is a block, so that a wrapped one can be told from a new one. */
function lines({ kind, text }: RequestPart): Child[] {
  if (kind === "text") return marked(text);
  return text.split("\n").map((line) => {
    const style = (kind === "diff" && DIFF_LINES[line.charAt(0)]) || "";
    return el("span", { class: style }, ...marked(`${line}\n`));
  });
}

/** Highlights the hidden characters that the server has spelled out. */
function marked(text: string): Child[] {
  return text.split(SPELLED_OUT).map((piece, index) => (index % 2 ? el("mark", {}, piece) : piece));
}

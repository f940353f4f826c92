// One file's changes. Lines wrap, since a phone cannot scroll sideways and read at once.
import { type Child, el } from "../base/dom";
import { tag } from "./parts";
import type { FileDiff } from "./types";

export function fileView(file: FileDiff, isOpen: boolean, action?: Child): HTMLElement {
  const view = el(
    "details",
    { class: "file", "data-fold": `file ${file.name}` },
    el(
      "summary",
      {},
      el("code", {}, file.name),
      file.kind !== "edited" && tag(file.kind),
      file.added > 0 && el("span", { class: "count good" }, `+${file.added}`),
      file.removed > 0 && el("span", { class: "count bad" }, `−${file.removed}`),
    ),
  );
  const draw = () =>
    view.append(
      ...file.notes.map((note) => el("p", { class: "muted" }, note)),
      el("div", { class: "diff" }, ...rows(file.lines)),
      action || "",
    );
  view.open = isOpen;
  if (isOpen) draw();
  else view.addEventListener("toggle", draw, { once: true });
  return view;
}

function rows(lines: string[]): HTMLElement[] {
  let before = 0;
  let after = 0;
  return lines.flatMap((line, index) => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      return index ? [el("hr")] : [];
    }
    const sign = line.charAt(0);
    const number = sign === "-" ? before : after;
    if (sign !== "+") before++;
    if (sign !== "-") after++;
    const kind = sign === "+" ? "ins" : sign === "-" ? "del" : "div";
    const margin = { "data-margin": `${number} ${sign === "-" ? "−" : sign}` };
    return [el(kind, margin, line.slice(1))];
  });
}

// The user's own part of AGENTS.md.
import { getJson, postJson } from "../base/api";
import { button, el } from "../base/dom";

interface Instructions {
  text: string;
  revision: string;
  block: string;
}

/** What was typed but not saved outlives the panel, which one stray tap closes. */
let unsaved: Instructions | undefined;

export function briefingSection(): HTMLElement {
  const editor = el("textarea", { rows: "8", "aria-label": "Your instructions", disabled: "" });
  const outcome = el("span", { class: "muted grow", role: "status" });
  const block = el("pre");
  const ours = el("details", { hidden: "" }, el("summary", {}, "What Agent Terminal adds"), block);
  let opened: Instructions | undefined;

  async function show(source: Instructions | Promise<Instructions>, note: string) {
    try {
      opened = await source;
      editor.value = opened.text;
      editor.disabled = false;
      block.textContent = opened.block;
      ours.hidden = !opened.block;
      outcome.textContent = note;
      if (opened !== unsaved) unsaved = undefined;
    } catch (error) {
      outcome.textContent = (error as Error).message;
    }
  }
  const load = () => show(getJson<Instructions>("api/briefing"), "");
  const save = () =>
    opened &&
    show(
      postJson<Instructions>("api/briefing", { text: editor.value, revision: opened.revision }),
      "Saved. The agent reads it when it next starts.",
    );

  editor.addEventListener("input", () => {
    unsaved = opened && { ...opened, text: editor.value };
    outcome.textContent = "Not saved yet.";
  });
  void (unsaved ? show(unsaved, "Not saved yet.") : load());
  return el(
    "section",
    { class: "briefing" },
    el("h3", {}, "Instructions for the agent"),
    el("span", { class: "muted" }, "House rules and preferences, kept in AGENTS.md."),
    editor,
    el(
      "div",
      { class: "row" },
      outcome,
      button("Revert", load),
      button("Save", save, { class: "primary" }),
    ),
    ours,
  );
}

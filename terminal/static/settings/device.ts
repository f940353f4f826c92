// Preferences that belong to this browser.
import { button, el } from "../base/dom";
import { measureCell } from "../base/geometry";
import { type Preferences, prefer, preferences } from "../base/preferences";
import { labelled } from "./forms";

const SMALLEST_FONT = 8;
const LARGEST_FONT = 32;

export function deviceSection(): HTMLElement {
  return el(
    "section",
    {},
    el("h3", {}, "This device"),
    el(
      "div",
      { class: "row" },
      button("Smaller text", () => stepFont(-1)),
      button("Larger text", () => stepFont(1)),
    ),
    choice("Theme", "theme", { auto: "Automatic", light: "Light", dark: "Dark" }),
    choice("Predictive echo", "prediction", {
      auto: "On slow links",
      always: "Always",
      never: "Never",
    }),
    check("Command bar", "bar"),
    check("Screen reader mode", "screenReader"),
  );
}

/** Cells are whole pixels, so two sizes may look the same: goes on to the next that does not. */
function stepFont(direction: number): void {
  const pixels = (size: number) => Math.round(measureCell(size).width * devicePixelRatio);
  let fontSize = preferences.fontSize + direction;
  for (; fontSize >= SMALLEST_FONT && fontSize <= LARGEST_FONT; fontSize += direction) {
    if (pixels(fontSize) !== pixels(preferences.fontSize)) return prefer({ fontSize });
  }
}

function choice<Name extends "theme" | "prediction">(
  label: string,
  name: Name,
  options: Record<Preferences[Name], string>,
) {
  const entries = Object.entries<string>(options);
  const select = el("select", {}, ...entries.map(([value, text]) => el("option", { value }, text)));
  select.value = preferences[name];
  select.addEventListener("change", () => prefer({ [name]: select.value }));
  return labelled(label, select);
}

function check(label: string, name: "bar" | "screenReader") {
  const box = el("input", { type: "checkbox" });
  box.checked = preferences[name];
  box.addEventListener("change", () => prefer({ [name]: box.checked }));
  return labelled(label, box);
}

import type { App } from "../app";
import { addStyles, el } from "../base/dom";
import { openPanel, type Panel } from "../base/panel";
import { accountsSection } from "./accounts";
import { briefingSection } from "./briefing";
import { consultantsSection } from "./consultants";
import { deviceSection } from "./device";
import css from "./settings.css";
import { sshSection } from "./ssh";
import { tasksSection } from "./tasks";

/** Each builds one <section>, which may go on to fill itself. */
const SECTIONS: ((app: App, panel: Panel) => HTMLElement)[] = [
  accountsSection,
  deviceSection,
  sshSection,
  tasksSection,
  consultantsSection,
  briefingSection,
];

addStyles(css);

export function open(app: App): void {
  const panel = openPanel("Settings");
  panel.dialog.classList.add("settings");
  const licences = el(
    "a",
    { href: "assets/licences.txt", target: "_blank" },
    "Third-party licences",
  );
  panel.body.append(...SECTIONS.map((section) => section(app, panel)), el("p", {}, licences));
}

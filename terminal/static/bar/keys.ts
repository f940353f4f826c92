// The keys that a phone lacks, most needed first.
import type { Terminal } from "@xterm/xterm";
import { button, byId, el } from "../base/dom";
import { openPanel } from "../base/panel";
import type { Scrollback } from "../history/scrollback";
import type { Input } from "../screen/input";
import type { Bar } from "./bar";
import { forgetSentMessages, sentMessages } from "./draft";

export function addKeys(
  term: Terminal,
  input: Input,
  bar: Bar,
  history: Scrollback,
  paste: () => void,
): void {
  const key = (face: string, name: string, press: () => void) =>
    button(face, press, face === name ? {} : { "aria-label": name, title: name });
  const plain = (face: string, name: string, keys: string) =>
    key(face, name, () => bar.press(keys));
  const arrow = (face: string, name: string, letter: string) =>
    key(face, name, () =>
      bar.press(`\x1b${term.modes.applicationCursorKeysMode ? "O" : "["}${letter}`),
    );
  const control = key("Ctrl", "Ctrl", () => {
    input.control = !input.control;
  });
  control.ariaPressed = "false";
  input.controlChanged.listen((held) => control.setAttribute("aria-pressed", `${held}`));

  byId("keys").append(
    plain("Esc", "Esc", "\x1b"),
    arrow("↑", "Up", "A"),
    arrow("↓", "Down", "B"),
    plain("Enter", "Enter", "\r"),
    plain("Tab", "Tab", "\t"),
    plain("^C", "Ctrl-C", "\x03"),
    control,
    bar.plainKey,
    plain("Space", "Space", " "),
    arrow("←", "Left", "D"),
    arrow("→", "Right", "C"),
    plain("⇧Tab", "Shift+Tab", "\x1b[Z"),
    key("Paste", "Paste", paste),
    key("Sent", "Sent message history", () => showSent(bar)),
    key("Select", "Select text", () => history.select()),
    key("PgUp", "Page up", () => history.page(-1)),
    key("PgDn", "Page down", () => history.page(1)),
    key("Bottom", "Back to bottom", () => history.close()),
    plain("⌫", "Backspace", "\x7f"),
    plain("^D", "Ctrl-D", "\x04"),
    plain("^Z", "Ctrl-Z", "\x1a"),
    plain("Clear", "Clear", "\x0c"),
  );
}

function showSent(bar: Bar): void {
  const after = (action: () => void) => () => {
    panel.close();
    action();
  };
  const choices = sentMessages().map((text) =>
    button(
      el("span", {}, text),
      after(() => bar.insert(text)),
      { class: "sent-message" },
    ),
  );
  const panel = openPanel(
    "Sent messages",
    ...choices,
    choices.length
      ? button("Forget these", after(forgetSentMessages), { class: "muted" })
      : el("p", {}, "Nothing yet."),
  );
}

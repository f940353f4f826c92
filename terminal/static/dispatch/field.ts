// Where a `,,` command that was begun in the terminal is finished. Only Enter or Run sends it.
import { button, byId, el, keepFocus } from "../base/dom";
import { iconButton } from "../base/icons";
import { notify } from "../base/notices";
import type { Link } from "../link/link";
import { newMessage } from "../link/messages";
import { SHORT_GAP_MS } from "../link/outbox";
import type { Send } from "../link/protocol";
import { PREFIX } from "../screen/commas";
import type { Input } from "../screen/input";

const MAX_ROWS = 8;

export function addCommandField(link: Link, input: Input, backToTerminal: () => void): void {
  const unconfirmed = new Map<string, { message: Send; at: number }>();
  const plainText = { autocapitalize: "none", autocorrect: "off", spellcheck: "false" };
  const field = el("textarea", { "aria-label": "Shell command", class: "grow", ...plainText });

  const close = () => {
    row.hidden = true;
    backToTerminal();
  };
  const run = () => {
    const message = newMessage({ text: field.value });
    unconfirmed.set(message.id, { message, at: Date.now() });
    link.send(message);
    close();
  };
  const edited = () => {
    field.rows = Math.min(MAX_ROWS, field.value.split("\n").length);
    if (field.value.startsWith(PREFIX)) return;
    close(); // without its prefix it is ordinary text again
    input.paste(field.value.replace(/^,$/, ""));
  };
  const giveUp = (id: string, reason: string) => {
    notify(`unsent-${id}`, {
      text: reason,
      tone: "warn",
      quote: unconfirmed.get(id)?.message.text,
    });
    unconfirmed.delete(id);
  };

  const row = el(
    "div",
    { id: "command", class: "row", hidden: "" },
    field,
    button("Run", run, { class: "primary" }),
    iconButton("close", "Cancel the command", close),
  );
  keepFocus(row);
  byId("dock").append(row);

  input.command.listen((text) => {
    field.value = text;
    row.hidden = false;
    field.focus();
    edited();
  });
  field.addEventListener("input", edited);
  field.addEventListener("keydown", (event) => {
    const interrupt =
      event.ctrlKey && event.key === "c" && field.selectionStart === field.selectionEnd;
    if (event.isComposing) return;
    if (event.key === "Enter" && !event.shiftKey) run();
    else if (event.key === "Escape" || interrupt) close();
    else return;
    event.preventDefault();
  });
  link.receipt.listen(({ id, reason }) => {
    if (reason && unconfirmed.has(id)) giveUp(id, `Not run. ${reason}`);
    unconfirmed.delete(id);
  });
  link.greeted.listen(() => {
    for (const [id, { message, at }] of unconfirmed) {
      if (Date.now() - at < SHORT_GAP_MS) link.send(message);
      else giveUp(id, "The connection was gone for long, so this may not have run:");
    }
  });
}

// The command bar: a native text field, so autocorrect, dictation and IMEs just work.
import type { Terminal } from "@xterm/xterm";
import { addStyles, button, byId, fitToText, isTouch, keepFocus } from "../base/dom";
import { iconButton } from "../base/icons";
import { preferences, preferencesChanged } from "../base/preferences";
import type { DispatchResult } from "../dispatch/result";
import type { Link } from "../link/link";
import type { Input } from "../screen/input";
import type { Tray } from "../uploads/tray";
import css from "./bar.css";
import { Destination } from "./destination";
import { Draft } from "./draft";

const PLACEHOLDERS = { agent: "Message", shell: "Command", dispatch: "Answer" };

export class Bar {
  readonly draft: Draft;
  readonly field = byId<HTMLTextAreaElement>("message");
  /** While pressed, the next character goes as a key, not into the draft. */
  readonly plainKey = button("Key", () => this.awaitKey(!this.awaitsKey), {
    "aria-label": "Key: press a letter or digit",
    "aria-pressed": "false",
  });
  /** May take the bar's Enter key from the agent, where that would approve something unseen. */
  takesEnter = () => false;
  private readonly element = byId("bar");
  private readonly turn = button("", () => {
    const { other } = this.draft.destination;
    if (other) this.draft.turnTo(other);
  });

  constructor(
    private readonly term: Terminal,
    private readonly link: Link,
    private readonly input: Input,
    tray: Tray,
    result: DispatchResult,
  ) {
    addStyles(css);
    keepFocus(this.element);
    this.draft = new Draft(link, tray, input, new Destination(link, result));
    byId("keys").append(this.turn);
    if (this.field.value !== this.draft.text) {
      this.draft.edit(this.draft.text + this.field.value); // typed before this script had loaded
    }
    byId("compose").prepend(iconButton("attach", "Attach a photo or file", () => tray.pick()));
    this.element.addEventListener("submit", (event) => {
      event.preventDefault();
      this.draft.submit();
    });
    this.field.addEventListener("input", () => this.edited());
    this.field.addEventListener("keydown", (event) => this.keyDown(event));
    this.draft.changed.listen(() => this.render());
    result.changed.listen(() => this.render());
    link.changed.listen(() => this.render());
    preferencesChanged.listen(() => this.render());
    this.render();
  }

  get isShown(): boolean {
    return !this.element.hidden;
  }

  focus(): void {
    if (isTouch && this.isShown) return; // that would raise the keyboard unasked
    this.term.focus();
  }

  insert(text: string): void {
    this.field.setRangeText(text, this.field.selectionStart, this.field.selectionEnd, "end");
    this.draft.edit(this.field.value);
    this.field.focus();
  }

  /** Presses keys. A command that they are for gets the terminal, which shows what they do. */
  press(keys: string): void {
    const { view, role } = this.draft.destination.usual;
    if (role === "dispatch" && view !== this.link.view) this.link.show(view);
    if (keys !== "\r" || this.link.view !== "agent" || !this.takesEnter()) this.input.keys(keys);
  }

  private get awaitsKey(): boolean {
    return this.plainKey.getAttribute("aria-pressed") === "true";
  }

  private awaitKey(awaits: boolean): void {
    this.plainKey.setAttribute("aria-pressed", `${awaits}`);
    this.render();
    this.field.focus();
  }

  private edited(): void {
    const { value, selectionEnd } = this.field;
    // On Android a key cannot be stopped before it lands, so Ctrl and Key take it back.
    if ((this.input.control || this.awaitsKey) && value.length === this.draft.text.length + 1) {
      this.press(value.charAt(selectionEnd - 1));
      this.awaitKey(false);
      this.field.value = this.draft.text;
      this.field.setSelectionRange(selectionEnd - 1, selectionEnd - 1);
      return;
    }
    this.draft.edit(value);
  }

  /** On a phone's keyboard, Enter makes a new line. */
  private keyDown(event: KeyboardEvent): void {
    const sends = event.ctrlKey || event.metaKey || !(event.shiftKey || isTouch);
    if (event.key !== "Enter" || event.isComposing || !sends) return;
    event.preventDefault();
    this.draft.submit();
  }

  private render(): void {
    const { field, draft } = this;
    const { place, other } = draft.destination;
    const isCode = draft.isCommand || place.role !== "agent";
    this.element.hidden = !preferences.bar;
    // With the bar, tapping the terminal must not raise a keyboard that types into it.
    if (this.term.textarea) this.term.textarea.inputMode = preferences.bar && isTouch ? "none" : "";
    if (field.value !== draft.text) field.value = draft.text;
    byId("destination").textContent = draft.isCommand ? "Runs as a command" : `To ${place.name}`;
    byId("destination").className = isCode ? "elsewhere" : "";
    this.turn.hidden = !other || draft.isCommand;
    this.turn.textContent = `Write to ${other?.name}`;
    field.classList.toggle("code", isCode);
    field.placeholder = this.awaitsKey ? "Type one key" : PLACEHOLDERS[place.role];
    field.spellcheck = !isCode && !this.awaitsKey;
    field.autocapitalize = field.spellcheck ? "sentences" : "none";
    field.setAttribute("autocorrect", field.spellcheck ? "on" : "off");
    fitToText(field);
    byId("send").textContent = draft.queued ? "Queued" : "Send";
    byId("send").ariaBusy = `${draft.busy}`;
  }
}

// The command bar: a native text field, so autocorrect, dictation and IMEs just work.
import type { Terminal } from "@xterm/xterm";
import { addStyles, byId, isTouch, keepFocus } from "../base/dom";
import { iconButton } from "../base/icons";
import { preferences, preferencesChanged } from "../base/preferences";
import type { Link } from "../link/link";
import { PREFIX } from "../screen/commas";
import type { Input } from "../screen/input";
import type { Tray } from "../uploads/tray";
import css from "./bar.css";
import { Draft } from "./draft";

export class Bar {
  readonly draft: Draft;
  readonly field = byId<HTMLTextAreaElement>("message");
  private readonly element = byId("bar");

  constructor(
    private readonly term: Terminal,
    private readonly link: Link,
    private readonly input: Input,
    tray: Tray,
  ) {
    addStyles(css);
    keepFocus(this.element);
    this.draft = new Draft(link, tray, input);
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

  private edited(): void {
    const { value, selectionEnd } = this.field;
    // On Android a key cannot be stopped before it lands, so sticky Ctrl takes it back.
    if (this.input.control && value.length === this.draft.text.length + 1) {
      this.input.keys(value.charAt(selectionEnd - 1));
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
    const isCommand = draft.text.trimStart().startsWith(PREFIX);
    const toShell = this.link.window ? this.link.window.role !== "agent" : false;
    this.element.hidden = !preferences.bar;
    // With the bar, tapping the terminal must not raise a keyboard that types into it.
    if (this.term.textarea) this.term.textarea.inputMode = preferences.bar && isTouch ? "none" : "";
    if (field.value !== draft.text) field.value = draft.text;
    field.classList.toggle("code", isCommand || toShell);
    field.placeholder = toShell ? "Command" : "Message";
    field.spellcheck = !(isCommand || toShell);
    field.autocapitalize = field.spellcheck ? "sentences" : "none";
    field.setAttribute("autocorrect", field.spellcheck ? "on" : "off");
    field.style.height = "";
    if (draft.text && this.isShown) field.style.height = `${field.scrollHeight + 2}px`;
    byId("send").ariaBusy = `${draft.busy}`;
  }
}

// Everything that the user types or pastes passes through here on its way to the terminal.
import type { Terminal } from "@xterm/xterm";
import { copy } from "../base/clipboard";
import { byId } from "../base/dom";
import { toast } from "../base/notices";
import { Signal } from "../base/signal";
import { frame } from "../link/frame";
import type { Link } from "../link/link";
import type { Outbox } from "../link/outbox";
import { Opcode } from "../link/protocol";
import { CommaWatch, PREFIX } from "./commas";
import { isCropped, rowText } from "./terminal";

// What a terminal says by itself: focus, mouse, and replies to queries.
const REPORT = /^\x1b(\[([IO]|[<>?][\d;]*(\$y|[cmMnRu])|\d+(;\d+)*(\$y|[nt]))$|[\]P].)/;
const EMPTY_COMPOSER = /^[›❯]\s*$/;
// Another program's prompt may be anything, so only a prompt sign with text after it says no.
const FILLED_PROMPT = /[$#%>›❯:] .*[^\s$#%>›❯:]\s*$/;
const NEW_LINE = "\x1b\r"; // the one form of Shift+Enter that both agents take

export class Input {
  /** Keys or a paste went out, with their number. A paste has no `keys`. */
  readonly sent = new Signal<{ number: number; keys?: string }>();
  /** A `,,` command has begun, and belongs in a real field from here on. */
  readonly command = new Signal<string>();
  readonly controlChanged = new Signal<boolean>();
  /** Each may take a key press before the terminal does, by returning true. */
  readonly shortcuts: ((event: KeyboardEvent) => boolean)[] = [];
  private stickyControl = false;
  private readonly commas: CommaWatch;

  constructor(
    private readonly term: Terminal,
    private readonly link: Link,
    private readonly outbox: Outbox,
  ) {
    this.commas = new CommaWatch(() => {
      const { cursorX, cursorY } = term.buffer.active;
      const left = rowText(term, cursorY, cursorX);
      return link.state.agent.name === "custom"
        ? !FILLED_PROMPT.test(left)
        : EMPTY_COMPOSER.test(left);
    });
    term.onData((data) => (REPORT.test(data) ? this.report(data) : this.keys(data)));
    term.onBinary((data) => this.report(data));
    term.attachCustomKeyEventHandler((event) => event.type !== "keydown" || this.keyDown(event));
    this.copyOnSelect();
    this.doubtPromptWhenOthersChangeIt();
  }

  get control(): boolean {
    return this.stickyControl;
  }

  set control(held: boolean) {
    this.stickyControl = held;
    this.controlChanged.emit(held);
  }

  keys(typed: string): void {
    const keys = this.control ? withControl(typed) : typed;
    if (this.control) this.control = false;
    if (this.wouldAnswerUnseen(keys)) {
      this.link.send({ type: "claim" });
      return toast("The dialog did not fit this screen. Look, then press the key again.");
    }
    const { send, command } = this.atPrompt()
      ? this.commas.feed(keys)
      : { send: keys, command: "" };
    if (send) this.sent.emit({ number: this.outbox.push("keys", send), keys: send });
    if (command) this.command.emit(command);
  }

  /** Keys from before the terminal had loaded. A command among them waits for another Enter. */
  typeAhead(keys: string): void {
    if (keys.startsWith(PREFIX)) this.keys(keys.replace(/\r.*/s, ""));
    else for (const key of keys) this.keys(key);
  }

  paste(text: string): void {
    if (!text) return;
    if (this.atPrompt()) {
      const isCommand = text.trimStart().startsWith(PREFIX) && this.commas.atStart;
      if (isCommand) return this.command.emit(text.trim());
      this.commas.typed(`${text} `);
    }
    this.sent.emit({ number: this.outbox.push("paste", text) });
  }

  private wouldAnswerUnseen(keys: string): boolean {
    const asks = this.atPrompt() && this.link.state.agent.state === "approval";
    return asks && isCropped(this.term, this.link) && !["\x1b", "\x03"].includes(keys);
  }

  private atPrompt(): boolean {
    return this.link.view === "agent";
  }

  private report(data: string): void {
    this.link.send(
      frame(
        Opcode.report,
        0,
        Uint8Array.from(data, (byte) => byte.charCodeAt(0)),
      ),
    );
  }

  /** False keeps the key from xterm.js. */
  private keyDown(event: KeyboardEvent): boolean {
    const key = event.key.toLowerCase();
    const control = event.ctrlKey && !event.altKey;
    if (event.isComposing) return true;
    if (control && key === "v") return false; // the browser goes on to paste
    if (key === "enter" && event.shiftKey && this.atPrompt()) this.keys(NEW_LINE);
    else if (control && key === "c" && this.term.hasSelection()) {
      copy(this.term.getSelection());
      this.term.clearSelection();
    } else if (key === "f6") byId("tabs").querySelector("button")?.focus();
    else if (!this.shortcuts.some((shortcut) => shortcut(event))) return true;
    event.preventDefault();
    return false;
  }

  private copyOnSelect(): void {
    const copySelection = () => this.term.hasSelection() && copy(this.term.getSelection());
    byId("terminal").addEventListener("mousedown", (event) => {
      if (event.button === 0) addEventListener("mouseup", copySelection, { once: true });
    });
  }

  private doubtPromptWhenOthersChangeIt(): void {
    let last = "";
    this.link.receipt.listen(({ outcome }) => outcome === "delivered" && this.commas.forget());
    this.link.changed.listen(() => {
      const { launch, state } = this.link.state.agent;
      const now = `${launch} ${state === "idle" || state === "working" ? "" : state}`;
      if (now !== last) this.commas.forget();
      last = now;
    });
  }
}

function withControl(keys: string): string {
  if (/^[ @-_a-z]$/.test(keys)) return String.fromCharCode(keys.charCodeAt(0) & 0x1f);
  return keys.replace(/^\x1b[[O]([A-D])$/, "\x1b[1;5$1");
}

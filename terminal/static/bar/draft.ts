// The message being written. It stays, across reloads too, until the server confirms it.
import { button, randomId } from "../base/dom";
import { complain, notify } from "../base/notices";
import { Signal } from "../base/signal";
import { load, save } from "../base/storage";
import type { Link } from "../link/link";
import { MAX_PAYLOAD_BYTES, type Receipt, type Send } from "../link/protocol";
import { PREFIX } from "../screen/commas";
import type { Input } from "../screen/input";
import type { Tray } from "../uploads/tray";

const RETRY_BY_ITSELF_MS = 60_000; // later than this, the user should decide
const HISTORY_KEPT = 50;
const HISTORY_LENGTH = 10_000;

/** A message that was sent and not confirmed. Sending it again with its id cannot double it. */
interface Attempt {
  message: Send;
  at: number;
  phase: "sending" | "held" | "idle";
}

export class Draft {
  readonly changed = new Signal();
  readonly confirmed = new Signal<Receipt>();
  text = load("draft", "");
  private attempt = load<Attempt | undefined>("attempt", undefined);
  /** Send was pressed while an upload or the last message was still under way. */
  private wanted = false;

  constructor(
    private readonly link: Link,
    private readonly tray: Tray,
    private readonly input: Input,
  ) {
    link.receipt.listen((receipt) => this.receive(receipt));
    link.greeted.listen(() => this.resume());
    link.changed.listen(() => {
      const ready = ["idle", "working", "running"].includes(link.state.agent.state);
      if (link.connected && ready && this.attempt?.phase === "held")
        this.transmit(this.attempt.message);
    });
    let refusals = tray.refusals;
    tray.changed.listen(() => {
      if (refusals !== tray.refusals) this.wanted = false; // not without what it was meant to carry
      refusals = tray.refusals;
      if (this.wanted) this.submit();
    });
  }

  get busy(): boolean {
    return this.wanted || this.attempt?.phase === "sending";
  }

  edit(text: string): void {
    this.text = text;
    if (this.attempt?.phase === "held") this.rest();
    this.store();
  }

  submit(): void {
    const { text, attempt } = this;
    const isCommand = text.trimStart().startsWith(PREFIX);
    const files = isCommand ? [] : this.tray.names;
    const same = attempt?.message.text === text && `${attempt.message.files}` === `${files}`;
    this.wanted = (this.tray.uploading && !isCommand) || (attempt?.phase === "sending" && !same);
    if (this.wanted || (!text.trim() && !files.length)) return this.changed.emit();
    const id = same ? attempt.message.id : randomId();
    const message: Send = { type: "send", id, view: this.link.view, text, files, submit: true };
    if (new Blob([JSON.stringify(message)]).size > MAX_PAYLOAD_BYTES) {
      return complain("The message is longer than 4 MB. Attach the text as a file instead.");
    }
    this.transmit(message);
  }

  private transmit(message: Send, at = Date.now()): void {
    this.attempt = { message, at, phase: "sending" };
    notify("message");
    this.store();
    this.link.send(message);
  }

  private resume(): void {
    const { attempt } = this;
    if (!attempt || attempt.phase === "idle") return;
    if (Date.now() - attempt.at < RETRY_BY_ITSELF_MS)
      return this.transmit(attempt.message, attempt.at);
    this.rest("The message was not confirmed. Press Send again: it cannot arrive twice.");
  }

  private receive(receipt: Receipt): void {
    const { attempt } = this;
    if (attempt?.message.id !== receipt.id) return;
    const { text, files } = attempt.message;
    if (receipt.outcome === "failed") return this.rest(`Not sent. ${receipt.reason}`);
    if (receipt.outcome === "held") {
      if (this.text !== text) return this.rest(`Not sent. ${receipt.reason}`);
      attempt.phase = "held";
      this.wanted = false;
      notify("message", {
        text: `Your message is held. ${receipt.reason}`,
        actions: this.otherWay(),
      });
      return this.store();
    }
    if (this.text.startsWith(text)) this.text = this.text.slice(text.length); // more may have been typed
    this.attempt = undefined;
    this.store();
    remember(text);
    this.confirmed.emit(receipt);
    this.tray.sent(files);
    if (this.wanted) this.submit();
  }

  private rest(reason?: string): void {
    if (this.attempt) this.attempt.phase = "idle";
    this.wanted = false;
    notify(
      "message",
      reason ? { text: reason, tone: "warn", actions: this.otherWay() } : undefined,
    );
    this.store();
  }

  /** A sign-in screen or a question may want text too. With no Enter, it cannot choose anything. */
  private otherWay(): HTMLElement[] | undefined {
    if (!["setup", "question"].includes(this.link.state.agent.state)) return;
    const paste = () => {
      this.input.paste(this.text);
      this.text = "";
      this.rest();
    };
    return [button("Paste it there, without Enter", paste)];
  }

  private store(): void {
    save("draft", this.text);
    save("attempt", this.attempt ?? null);
    this.changed.emit();
  }
}

export const sentMessages = () => load<string[]>("sent", []);
export const forgetSentMessages = () => save("sent", []);

function remember(text: string): void {
  if (!text.trim() || text.length > HISTORY_LENGTH) return;
  save("sent", [text, ...sentMessages().filter((each) => each !== text)].slice(0, HISTORY_KEPT));
}

// The message being written. It stays, across reloads too, until the server confirms it.
import { button } from "../base/dom";
import { complain, notify } from "../base/notices";
import { Signal } from "../base/signal";
import { load, save } from "../base/storage";
import type { Link } from "../link/link";
import { newMessage, RETRY_HELD_MS, takesMessages } from "../link/messages";
import { MAX_PAYLOAD_BYTES, type Receipt, type Send } from "../link/protocol";
import { PREFIX } from "../screen/commas";
import type { Input } from "../screen/input";
import type { Tray } from "../uploads/tray";
import type { Destination, Place } from "./destination";

const RETRY_BY_ITSELF_MS = 60_000; // later than this, the user should decide
const HISTORY_KEPT = 50;
const HISTORY_LENGTH = 10_000;

/** A message that was sent and not confirmed. Sending it again with its id cannot double it. */
interface Attempt {
  message: Send;
  at: number;
  phase: "sending" | "held" | "idle";
  /** It is for a command, so it may be a password, and is stored nowhere. */
  isAnswer?: boolean;
}

export class Draft {
  readonly changed = new Signal();
  readonly confirmed = new Signal<Receipt>();
  text = load("draft", "");
  private attempt = load<Attempt | undefined>("attempt", undefined);
  /** Send was pressed while an upload or the last message was still under way. */
  private wanted = false;
  /** Messages that were taken back, until the server says whether that was in time. */
  private readonly withdrawn = new Map<string, Attempt>();
  private saysQueued = false;

  constructor(
    private readonly link: Link,
    private readonly tray: Tray,
    private readonly input: Input,
    readonly destination: Destination,
  ) {
    link.receipt.listen((receipt) => this.receive(receipt));
    link.greeted.listen(() => this.resume());
    link.changed.listen(() => {
      this.retryHeld();
      this.showQueued();
    });
    let refusals = tray.refusals;
    tray.changed.listen(() => {
      if (refusals !== tray.refusals) this.wanted = false; // not without what it was meant to carry
      refusals = tray.refusals;
      const files = this.attempt?.message.files;
      if (this.wanted) this.submit();
      else if (!this.isOnItsWay && (tray.uploading || `${files}` !== `${this.files}`))
        this.withdraw();
    });
  }

  get busy(): boolean {
    return this.wanted || this.isOnItsWay;
  }

  /** It was sent while there was no connection, or that has gone since. */
  get queued(): boolean {
    return this.attempt?.phase === "sending" && !this.link.connected;
  }

  get isCommand(): boolean {
    return this.text.trimStart().startsWith(PREFIX);
  }

  /** Typing on behind a message that is on its way begins the next. Any other edit takes it back. */
  edit(text: string): void {
    const goesOn = this.isOnItsWay && text.startsWith(this.attempt?.message.text ?? "");
    if (text !== this.text && !goesOn) this.withdraw();
    this.text = text;
    this.store();
  }

  turnTo(place: Place): void {
    if (!this.isOnItsWay) this.withdraw();
    this.destination.turnTo(place);
    this.store();
  }

  submit(): void {
    const { text, attempt, files } = this;
    const { view } = this.destination.place;
    const same = attempt?.message.text === text && `${attempt.message.files}` === `${files}`;
    const awaitsUpload = this.tray.uploading && this.takesFiles;
    this.wanted = awaitsUpload || (attempt?.phase === "sending" && !same);
    if (this.wanted || (!text.trim() && !files.length)) return this.changed.emit();
    const message = same ? attempt.message : newMessage({ view, text, files });
    if (new Blob([JSON.stringify(message)]).size > MAX_PAYLOAD_BYTES) {
      return complain("The message is longer than 4 MB. Attach the text as a file instead.");
    }
    this.transmit(message);
  }

  private get isOnItsWay(): boolean {
    return this.attempt?.phase === "sending" && this.link.connected;
  }

  private get isAnswer(): boolean {
    return this.destination.place.role === "dispatch" && !this.isCommand;
  }

  private get takesFiles(): boolean {
    return !this.isCommand && !this.isAnswer;
  }

  private get files(): string[] {
    return this.takesFiles ? this.tray.names : [];
  }

  private transmit(message: Send, at = Date.now()): void {
    this.attempt = { message, at, phase: "sending", isAnswer: this.isAnswer };
    notify("message");
    this.store();
    this.link.send(message);
  }

  private withdraw(): void {
    const { attempt } = this;
    if (!attempt) return;
    this.withdrawn.set(attempt.message.id, attempt);
    this.link.send({ type: "withdraw", id: attempt.message.id });
    this.attempt = undefined;
    this.rest();
  }

  private retryHeld(): void {
    if (this.attempt?.phase === "held" && takesMessages(this.link))
      this.transmit(this.attempt.message);
  }

  private showQueued(): void {
    if (this.queued === this.saysQueued) return;
    this.saysQueued = this.queued;
    const text = "Queued. It goes when the connection is back. An edit takes it back.";
    notify("queued", this.queued ? { text, fixed: true } : undefined);
  }

  private resume(): void {
    const { attempt } = this;
    for (const id of this.withdrawn.keys()) this.link.send({ type: "withdraw", id });
    if (!attempt || attempt.phase === "idle") return;
    if (Date.now() - attempt.at < RETRY_BY_ITSELF_MS)
      return this.transmit(attempt.message, attempt.at);
    this.rest("The message was not confirmed. Press Send again: it cannot arrive twice.");
  }

  private settleWithdrawal({ id, outcome }: Receipt): void {
    const attempt = this.withdrawn.get(id);
    if (!attempt || outcome === "held" || outcome === "failed") return;
    this.withdrawn.delete(id);
    if (outcome === "withdrawn") return;
    const quote = attempt.isAnswer ? undefined : attempt.message.text;
    notify(id, { text: "Your message had arrived before you changed it.", tone: "warn", quote });
  }

  private receive(receipt: Receipt): void {
    const { attempt } = this;
    if (attempt?.message.id !== receipt.id) return this.settleWithdrawal(receipt);
    const { text, files } = attempt.message;
    if (receipt.outcome === "failed") return this.rest(`Not sent. ${receipt.reason}`);
    if (receipt.outcome === "held") {
      if (this.text !== text) return this.rest(`Not sent. ${receipt.reason}`);
      attempt.phase = "held";
      this.wanted = false;
      setTimeout(() => this.retryHeld(), RETRY_HELD_MS); // the state may have changed already
      notify("message", {
        text: `Your message is held. ${receipt.reason}`,
        actions: this.otherWay(),
      });
      return this.store();
    }
    if (this.text.startsWith(text)) this.text = this.text.slice(text.length); // more may have been typed
    this.attempt = undefined;
    if (receipt.outcome === "dispatched") this.destination.follow(""); // the rest is for the command
    this.store();
    if (!attempt.isAnswer) remember(text);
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
      this.edit("");
    };
    return [button("Paste it there, without Enter", paste)];
  }

  private store(): void {
    this.destination.follow(this.text);
    const keeps = !this.isAnswer;
    save("draft", keeps ? this.text : "");
    save("draft-place", (keeps && this.destination.pinned) || null);
    save("attempt", (keeps && this.attempt) || null);
    this.showQueued();
    this.changed.emit();
  }
}

export const sentMessages = () => load<string[]>("sent", []);
export const forgetSentMessages = () => save("sent", []);

function remember(text: string): void {
  if (!text.trim() || text.length > HISTORY_LENGTH) return;
  save("sent", [text, ...sentMessages().filter((each) => each !== text)].slice(0, HISTORY_KEPT));
}

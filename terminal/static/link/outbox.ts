// Numbered input. What a gap in the link held back is sent once, or shown to the user.
import { complain, isShown } from "../base/notices";
import { frame } from "./frame";
import type { Link } from "./link";
import { ECHO_WAIT_MS, type Hello, MAX_PAYLOAD_BYTES, Opcode } from "./protocol";
import { keepUnsent, showEarlierUnsent, showUnsent, type Unsent } from "./unsent";

export const SHORT_GAP_MS = 10_000;
const PAUSE_MS = 1000;
const SLOW_LINK_MS = 60;
const SAMPLES_KEPT = 4;
const OVERDUE_MS = 500; // on a link that has gone silent and does not know it yet

interface Entry {
  number: number;
  text: string;
  frame: Uint8Array<ArrayBuffer>;
  typedAt: number;
  alone: boolean;
  /** What the keys were aimed at. */
  target: string;
}

/** Input that was shown to the user instead of being sent. */
interface Withheld extends Unsent {
  key: string;
  typedAt: number;
}

export class Outbox {
  private readonly key = `unsent-${window.boot.greeting.page}`;
  private withheld: Withheld | undefined;
  private pending: Entry[] = [];
  private count = 0;
  private isKept = false;
  /** The least of them counts, since a busy page or server only ever adds. */
  private roundTripsMs: number[];

  constructor(private readonly link: Link) {
    const [load] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
    this.roundTripsMs = [load ? load.responseStart - load.requestStart : 0];
    link.settled.listen((number) => this.settle(number));
    link.greeted.listen((hello) => this.catchUp(hello));
    // Home Assistant removes our frame without asking, and a phone ends a hidden page unannounced.
    addEventListener("pagehide", () => this.keep());
    document.addEventListener("visibilitychange", () => this.keep());
    link.changed.listen(() => this.keep());
    showEarlierUnsent();
  }

  get slow(): boolean {
    return Math.min(...this.roundTripsMs) > SLOW_LINK_MS;
  }

  /** Whether a reload would lose nothing. */
  get empty(): boolean {
    return !this.pending.length;
  }

  /** Returns the input's number. */
  push(kind: "keys" | "paste", text: string): number {
    // The rest of a line, and above all its Enter, must not follow a hole.
    const { withheld } = this;
    const goesOn = withheld && isShown(withheld.key) && Date.now() - withheld.typedAt < PAUSE_MS;
    if (goesOn && text !== "\x03") {
      this.withhold({ ...withheld, text: withheld.text + text, typedAt: Date.now() });
      return this.count;
    }
    const payload = new TextEncoder().encode(text);
    if (payload.length > MAX_PAYLOAD_BYTES) {
      complain(
        "That is more than 4 MB of text, so it was not pasted. Attach it as a file instead.",
      );
      return this.count;
    }
    const number = ++this.count;
    const bytes = frame(Opcode[kind], number, payload);
    this.pending.push({
      number,
      text,
      frame: bytes,
      typedAt: Date.now(),
      alone: !this.pending.length,
      target: this.target(),
    });
    if (!this.link.send(bytes)) this.keep();
    return number;
  }

  private get pendingText(): string {
    return this.pending.map(({ text }) => text).join("");
  }

  /** Store the input that the end of this page would lose, or forget it if there is none. */
  private keep(): void {
    const [oldest] = this.pending;
    const isStuck = oldest && (!this.link.connected || Date.now() - oldest.typedAt > OVERDUE_MS);
    const reason = "The page was closed without a connection. This may not have arrived:";
    keepUnsent(this.key, isStuck ? { reason, text: this.pendingText } : undefined);
    this.isKept = !!isStuck;
  }

  private target(): string {
    const { agent, session } = this.link.state;
    const { launch, state, dialog } = agent;
    if (this.link.view !== "agent") return `${session} ${this.link.view}`;
    return `${launch} ${state === "approval" || state === "question" ? (dialog?.id ?? state) : ""}`;
  }

  private settle(number: number): void {
    const entry = this.pending.find((each) => each.number === number);
    // Keys in a burst queue up behind one another, so only the first is timed.
    if (entry?.alone && entry.text.length === 1) {
      const sample = Date.now() - entry.typedAt - ECHO_WAIT_MS;
      this.roundTripsMs = [...this.roundTripsMs, sample].slice(-SAMPLES_KEPT);
    }
    this.pending = this.pending.filter((each) => each.number > number);
    if (this.isKept) this.keep();
  }

  private catchUp({ settled, written }: Hello): void {
    this.pending = this.pending.filter(({ number }) => number > settled);
    const reason = this.whyNotSend(written);
    if (!reason) {
      for (const entry of this.pending) this.link.send(entry.frame);
      return;
    }
    const typedAt = this.pending.at(-1)?.typedAt ?? 0;
    const text = this.pendingText;
    this.pending = [];
    this.withhold({ key: `${this.key}-${this.count}`, reason, text, typedAt }); // a notice for each gap
  }

  private withhold(withheld: Withheld): void {
    this.withheld = withheld;
    showUnsent(withheld.key, withheld);
  }

  private whyNotSend(written: number): string | undefined {
    const [oldest] = this.pending;
    if (!oldest) return;
    if (oldest.number <= written) return "The server restarted. Some of this may not have arrived:";
    if (Date.now() - oldest.typedAt > SHORT_GAP_MS)
      return "Not sent, as the connection was gone for long:";
    if (this.pending.every(({ target }) => target === this.target())) return;
    return this.link.state.agent.state === "approval"
      ? "Not sent, as the agent has asked for approval meanwhile:"
      : "Not sent, as the terminal has moved on meanwhile:";
  }
}

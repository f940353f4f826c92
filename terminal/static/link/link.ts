// The connection: notices when it is gone, even silently, and brings it back.
import { address, Refusal, request, Unreachable } from "../base/api";
import { complain, notify } from "../base/notices";
import { Signal } from "../base/signal";
import { type Boot, dial } from "./dial";
import type {
  Busy,
  Hello,
  PageMessage,
  Receipt,
  ServerMessage,
  State,
  TmuxWindow,
  Topic,
} from "./protocol";

const SILENCE_MS = 2500; // the server beats every second
const WAKE_MS = 1200;
const DIAL_MS = [4000, 4000, 8000, 15000];
const RETRY_MS = [0, 100, 250, 500, 500, 1000, 1000, 1000, 2000];
const ASK_WHY_MS = 10_000;
const BLOCKED_AFTER = 4; // sockets that failed in a row, while the server answered over HTTP
const BLOCKED =
  "Agent Terminal is running, but its live connection does not get through. " +
  "If you use a reverse proxy, turn on its WebSocket support. A VPN or a filter may block it too.";

const step = (steps: number[], index: number) => steps[Math.min(index, steps.length - 1)] ?? 0;

export class Link {
  readonly greeted = new Signal<Hello>();
  readonly changed = new Signal(); // the state, or whether we are connected
  readonly output = new Signal<Uint8Array>();
  readonly settled = new Signal<number>();
  readonly receipt = new Signal<Receipt>();
  readonly busy = new Signal<Busy>();
  readonly pushed = new Signal<Topic>();
  connected = false;
  everConnected = false;
  state: State;
  socket: WebSocket;
  private failures = 0;
  private blocked = 0;
  private heardAt = Date.now();
  private timer = 0;

  constructor(private readonly boot: Boot) {
    this.state = boot.state;
    this.socket = boot.socket;
    addEventListener("online", () => this.wake());
    addEventListener("pageshow", ({ persisted }) => persisted && this.wake());
    document.addEventListener("visibilitychange", () => document.hidden || this.wake());
    const tellSight = () => this.send({ type: "seen", visible: !document.hidden });
    document.addEventListener("visibilitychange", tellSight);
    this.greeted.listen(tellSight);
  }

  /** Call once everything is listening. */
  start(): void {
    this.adopt(this.socket);
    for (const message of this.boot.early.splice(0)) this.receive(message);
    if (this.socket.readyState === WebSocket.CLOSED) this.drop();
    this.changed.emit();
  }

  get window(): TmuxWindow | undefined {
    return this.state.windows.find(({ id }) => id === this.state.view);
  }

  /** The view that input goes to, which during a switch is not yet the one that shows. */
  get view(): string {
    return this.boot.greeting.view;
  }

  send(message: PageMessage | Uint8Array<ArrayBuffer>): boolean {
    if (this.connected) this.socket.send("type" in message ? JSON.stringify(message) : message);
    return this.connected;
  }

  /** For a button: says so if it cannot work now. */
  ask(message: PageMessage): boolean {
    if (!this.connected) complain(new Unreachable());
    return this.send(message);
  }

  show(view: string): void {
    this.boot.greeting.view = view;
    this.send({ type: "show", view });
  }

  resize(cols: number, rows: number): void {
    const { greeting } = this.boot;
    if (cols === greeting.cols && rows === greeting.rows) return;
    Object.assign(greeting, { cols, rows });
    const tell = () => this.send({ type: "resize", cols: greeting.cols, rows: greeting.rows });
    if (tell()) return;
    const stop = this.greeted.listen(() => tell() && stop());
  }

  private adopt(socket: WebSocket): void {
    this.socket = socket;
    socket.onmessage = (message) => this.receive(message);
    socket.onclose = () => this.drop();
    this.after(step(DIAL_MS, this.failures), () => this.drop());
  }

  private receive({ data }: MessageEvent): void {
    this.heardAt = Date.now();
    this.blocked = 0;
    this.after(SILENCE_MS, () => this.drop());
    if (typeof data === "string") this.handle(JSON.parse(data));
    else this.output.emit(new Uint8Array(data));
  }

  private handle(message: ServerMessage): void {
    if (message.type === "hello") {
      this.connected = this.everConnected = true;
      notify("refused");
      notify("unreachable");
      this.adoptState(message.state, true);
      this.greeted.emit(message);
      this.changed.emit();
    } else if (message.type === "state") {
      this.adoptState(message, message.view !== this.state.view);
      this.changed.emit();
    } else if (message.type === "settled") this.settled.emit(message.number);
    else if (message.type === "receipt") this.receipt.emit(message);
    else if (message.type === "busy") this.busy.emit(message);
    else if (message.type === "changed") this.pushed.emit(message.topic);
    else if (message.type === "problem") complain(message.message);
    // A link that is refused right after its hello has not been mended.
    if (["beat", "settled", "receipt"].includes(message.type)) this.failures = 0;
  }

  private adoptState(state: State, moved: boolean): void {
    this.state = state;
    if (moved) this.boot.greeting.view = this.window?.role === "agent" ? "agent" : state.view;
  }

  private drop(): void {
    this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    const { greeting, socketKey } = this.boot;
    this.after(step(RETRY_MS, this.failures++), () => this.adopt(dial(greeting, socketKey)));
    if (!this.connected) this.askWhy();
    this.connected = false;
    this.changed.emit();
  }

  private wake(): void {
    if (this.socket.readyState === WebSocket.CONNECTING) return;
    this.failures = 0;
    if (!this.connected || Date.now() - this.heardAt > SILENCE_MS) return this.drop();
    this.send({ type: "ping" });
    this.after(WAKE_MS, () => this.drop());
  }

  /** A socket never says why it failed. The request also renews an expired ingress session. */
  private async askWhy(): Promise<void> {
    const explain = (text: string) => this.connected || notify("refused", { text, tone: "bad" });
    try {
      await request(address("api/state"), { signal: AbortSignal.timeout(ASK_WHY_MS) });
      if (++this.blocked === BLOCKED_AFTER) explain(BLOCKED);
    } catch (error) {
      this.blocked = 0;
      if (error instanceof Refusal && [401, 403].includes(error.status)) explain(error.message);
    }
  }

  private after(delay: number, action: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(action, delay);
  }
}

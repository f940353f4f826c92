// What the parts of the panel share: the server's state, kept live, and one place for news.
import type { App } from "../app";
import { address, request } from "../base/api";
import { button, type Child, el, fill, randomId } from "../base/dom";
import { iconButton } from "../base/icons";
import type { DeskState, Replies } from "./types";

const RETRY_MS = 3000;
const PAGE = 30;

export async function call<Name extends keyof Replies>(
  name: Name,
  body: object = {},
  signal?: AbortSignal,
): Promise<Replies[Name]> {
  const init = { method: "POST", body: JSON.stringify(body), signal: signal ?? null };
  return (await request(address(`api/desk/${name}`), init)).json();
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : `${error}`);

export class Desk {
  readonly news = el("div", { class: "news", role: "status" });
  private readonly trouble = el("p", { class: "card warn", role: "status", hidden: "" });
  // Not a Signal: sharing that class would split it off, and add a request to the first load.
  private readonly views: ((state: DeskState) => void)[] = [];
  private limit = PAGE;
  private waiting = new AbortController();

  constructor(
    private readonly app: App,
    private readonly closed: AbortSignal,
    /** Called when the user's next step is in the terminal. */
    private readonly makeWay: () => void,
  ) {
    closed.addEventListener("abort", () => this.waiting.abort());
    // The server watches the files only for as long as someone is looking.
    document.addEventListener("visibilitychange", () => this.follow(), { signal: closed });
  }

  get banners(): HTMLElement[] {
    return [this.trouble, this.news];
  }

  onState(view: (state: DeskState) => void): void {
    this.views.push(view);
  }

  async follow(): Promise<void> {
    this.waiting.abort();
    this.waiting = new AbortController();
    const { signal } = this.waiting;
    let seen = "";
    while (!signal.aborted && !this.closed.aborted && !document.hidden) {
      try {
        const state = await call(seen ? "wait" : "state", { seen, limit: this.limit }, signal);
        this.trouble.hidden = true;
        if (state.token !== seen) for (const view of this.views) view(state);
        seen = state.token;
      } catch (error) {
        if (signal.aborted) return;
        this.trouble.textContent = `This may be out of date. ${messageOf(error).slice(0, 300)}`;
        this.trouble.hidden = false;
        seen = "";
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  }

  showOlder(): void {
    this.limit += PAGE;
    this.follow();
  }

  tell(tone: "good" | "warn" | "bad", ...content: Child[]): void {
    const dismiss = iconButton("close", "Dismiss", () => fill(this.news));
    const body = el("div", { class: "grow stack" }, ...content);
    fill(this.news, el("section", { class: `card dismissable ${tone}` }, body, dismiss));
    this.news.scrollIntoView({ block: "nearest" });
  }

  /** A button that cannot be pressed twice while it works, and reports a failure. */
  action(label: string, work: () => unknown, attributes?: Record<string, string>): HTMLElement {
    const run = async () => {
      if (control.ariaBusy === "true") return;
      control.ariaBusy = "true";
      try {
        await work();
      } catch (error) {
        this.tell("bad", el("p", {}, messageOf(error)));
      }
      control.ariaBusy = "false";
    };
    const control = button(label, run, attributes);
    return control;
  }

  /** The text may quote a device or a log, so it waits in the prompt for the user to send it. */
  async askAgent(text: string): Promise<void> {
    const { link, bar } = this.app;
    link.show("agent");
    if (bar.isShown) {
      this.makeWay();
      return bar.insert(text);
    }
    const id = randomId();
    if (!link.send({ type: "send", id, view: "agent", text, files: [], submit: false })) {
      throw new Error("Not connected. Try again in a moment.");
    }
    const stop = link.receipt.listen((receipt) => {
      if (receipt.id !== id) return;
      stop();
      if (receipt.outcome !== "delivered") return this.tell("warn", el("p", {}, receipt.reason));
      this.makeWay();
      bar.focus();
    });
  }
}

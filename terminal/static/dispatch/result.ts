// The output of the last `,,` command, below the terminal.
import { plain, render } from "../base/ansi";
import { copy } from "../base/clipboard";
import { addStyles, button, byId, el, fill, keepFocus, randomId } from "../base/dom";
import { iconButton } from "../base/icons";
import { complain, notify } from "../base/notices";
import { preferences } from "../base/preferences";
import { Signal } from "../base/signal";
import { load, save } from "../base/storage";
import { EVERYTHING, fetchHistory, type History } from "../history/fetch";
import type { Link } from "../link/link";
import { newMessage } from "../link/messages";
import type { TmuxWindow } from "../link/protocol";
import type { Input } from "../screen/input";
import css from "./result.css";

const PATIENCE_MS = 5000; // then, with no command bar to answer it from, it gets the terminal
const REFRESH_MS = 250;
const SHOWN_ROWS = 300;
const AGENT_LINES = 300;
const AGENT_CHARACTERS = 30_000;

export const commandName = ({ command }: TmuxWindow) => `,,${command.split(/\s/)[0]?.slice(0, 12)}`;

export class DispatchResult {
  readonly changed = new Signal();
  private readonly title = el("code", { class: "grow" });
  private readonly verdict = el("span", { role: "status" });
  private readonly output = el("pre", { class: "text" });
  private readonly element: HTMLElement;
  private key = load("result", "");
  private window: TmuxWindow | undefined;
  private refreshing = 0;
  /** When it began, for as long as nothing has been typed since, and it may take the terminal. */
  private undisturbedSince: number | undefined;
  private handover = randomId();

  constructor(
    private readonly link: Link,
    input: Input,
    private readonly done: () => void,
  ) {
    addStyles(css);
    const guarded = (action: () => Promise<void> | void) => () =>
      Promise.resolve(action()).catch(complain);
    this.element = el(
      "section",
      { id: "result", "aria-label": "Command output", hidden: "" },
      el(
        "div",
        { class: "head" },
        this.title,
        this.verdict,
        iconButton("close", "Close the output", () => this.close()),
      ),
      el(
        "div",
        { class: "scroller", tabindex: "0", role: "log", "aria-label": "Output" },
        this.output,
      ),
      el(
        "div",
        { class: "row" },
        button(
          "Copy",
          guarded(async () => copy((await this.everything()).join("\n"))),
        ),
        button(
          "Send to agent",
          guarded(() => this.sendToAgent()),
        ),
        button("Open", () => this.open(), { class: "open" }),
      ),
    );
    keepFocus(this.element);
    byId("dock").prepend(this.element);
    link.changed.listen(() => this.update());
    input.sent.listen(() => {
      this.undisturbedSince = undefined;
    });
    link.receipt.listen(({ id, outcome, reason }) => {
      if (outcome === "dispatched") this.follow(id);
      if (id !== this.handover) return;
      notify("handover", reason ? { text: `Not sent. ${reason}`, tone: "warn" } : undefined);
      if (outcome === "delivered") this.close();
    });
  }

  /** The command whose output shows, while it runs. */
  get running(): TmuxWindow | undefined {
    return this.window?.exit_code === null ? this.window : undefined;
  }

  /** The newest command that still has its window, whoever ran it. */
  get latest(): TmuxWindow | undefined {
    return this.link.state.windows.filter(({ dispatch }) => dispatch).at(-1);
  }

  showLatest(): void {
    this.follow(this.latest?.dispatch ?? "");
  }

  private follow(key: string): void {
    if (key === this.key) return;
    this.key = key;
    this.window = undefined;
    this.handover = randomId();
    fill(this.output);
    save("result", key);
    this.undisturbedSince = Date.now();
    this.update();
  }

  private update(): void {
    const before = this.window;
    const now = this.link.state.windows.find(({ dispatch }) => dispatch && dispatch === this.key);
    this.window = now;
    const running = now?.exit_code === null;
    const viewing = now?.id === this.link.state.view;
    this.element.hidden = !now || (viewing && running);
    this.element.classList.toggle("viewing", viewing);
    this.changed.emit();
    if (!now) return;
    fill(this.title, `,,${now.command}`);
    fill(
      this.verdict,
      running ? "Running…" : `Exit code ${now.exit_code} · ${duration(now.seconds ?? 0)}`,
    );
    this.verdict.className = running ? "muted" : now.exit_code ? "bad" : "good";
    if (running || before?.exit_code !== now.exit_code) this.refresh();
  }

  private async refresh(): Promise<void> {
    const { window } = this;
    const turn = ++this.refreshing;
    if (!window || this.element.hidden) return;
    const history = await fetchHistory(window.id, SHOWN_ROWS).catch(() => undefined);
    if (turn !== this.refreshing) return;
    if (history) {
      const cut =
        !history.complete && el("span", { class: "muted" }, "… Open shows the earlier output.\n");
      fill(this.output, cut, ...render(history.text.trimEnd()));
      if (this.running && this.wantsTerminal(history)) this.open();
    }
    if (window.exit_code === null || !history)
      setTimeout(() => turn === this.refreshing && this.refresh(), REFRESH_MS);
  }

  /** Keys must not change their destination in the middle of what someone is typing. */
  private wantsTerminal({ alternate, midLine }: History): boolean {
    const since = this.undisturbedSince;
    if (since === undefined || this.link.view !== "agent") return false;
    return alternate || (!preferences.bar && (midLine || Date.now() - since > PATIENCE_MS));
  }

  private async everything(): Promise<string[]> {
    const { text } = await fetchHistory(this.window?.id ?? "", EVERYTHING);
    return plain(text)
      .trimEnd()
      .split("\n")
      .map((line) => line.trimEnd());
  }

  /** It begins with prose, so it can never be taken for a command. */
  private async sendToAgent(): Promise<void> {
    const { window } = this;
    const lines = await this.everything();
    const output = lines.slice(-AGENT_LINES).join("\n").slice(-AGENT_CHARACTERS);
    const part = output.length < lines.join("\n").length ? "the end of its output" : "its output";
    const status = window?.exit_code === null ? "still running" : `exit code ${window?.exit_code}`;
    const text = `I ran \`${window?.command}\` (${status}). Here is ${part}:\n\`\`\`\n${output}\n\`\`\``;
    this.link.ask(newMessage({ id: this.handover, text, quoted: true }));
  }

  private open(): void {
    this.undisturbedSince = undefined;
    if (this.window) this.link.show(this.window.id);
    this.done();
  }

  private close(): void {
    if (this.window?.id === this.link.state.view) this.link.show("agent");
    this.follow("");
    this.done();
  }
}

function duration(seconds: number): string {
  return seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`;
}

// The output of the last `,,` command, below the terminal.
import { plain, render } from "../base/ansi";
import { copy } from "../base/clipboard";
import { addStyles, button, byId, el, fill, keepFocus, randomId } from "../base/dom";
import { iconButton } from "../base/icons";
import { complain, notify } from "../base/notices";
import { EVERYTHING, fetchHistory } from "../history/fetch";
import type { Link } from "../link/link";
import type { TmuxWindow } from "../link/protocol";
import css from "./result.css";

const PATIENCE_MS = 5000; // then the command gets the whole terminal
const REFRESH_MS = 250;
const SHOWN_ROWS = 300;
const AGENT_LINES = 300;
const AGENT_CHARACTERS = 30_000;

export class DispatchResult {
  private readonly title = el("code", { class: "grow" });
  private readonly verdict = el("span", { role: "status" });
  private readonly output = el("pre", { class: "text" });
  private readonly element: HTMLElement;
  private key = "";
  private window: TmuxWindow | undefined;
  private refreshing = 0;
  private patience = 0;
  private handover = "";

  constructor(
    private readonly link: Link,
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
    link.receipt.listen(({ id, outcome, reason }) => {
      if (outcome === "dispatched") this.follow(id);
      if (id !== this.handover) return;
      notify("handover", reason ? { text: `Not sent. ${reason}`, tone: "warn" } : undefined);
      if (outcome === "delivered") this.close();
    });
  }

  private follow(key: string): void {
    if (key === this.key) return;
    this.key = key;
    this.window = undefined;
    this.handover = randomId();
    fill(this.output);
    clearTimeout(this.patience);
    this.patience = setTimeout(() => this.window?.exit_code === null && this.open(), PATIENCE_MS);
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
    }
    if (window.exit_code === null || !history)
      setTimeout(() => turn === this.refreshing && this.refresh(), REFRESH_MS);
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
    this.link.ask({
      type: "send",
      id: this.handover,
      view: "agent",
      text,
      files: [],
      submit: true,
    });
  }

  private open(): void {
    if (this.window) this.link.show(this.window.id);
    this.done();
  }

  private close(): void {
    if (this.window?.id === this.link.state.view) this.link.show("agent");
    this.key = "";
    this.update();
    this.done();
  }
}

function duration(seconds: number): string {
  return seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`;
}

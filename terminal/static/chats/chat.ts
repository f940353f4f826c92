// One chat: its exchanges, and the field that continues it or begins a new one.

import type { App } from "../app";
import { postJson } from "../base/api";
import { button, el, fill, isTouch } from "../base/dom";
import { load, save } from "../base/storage";
import { type Actions, exchangeView } from "./exchange";
import { isActive, type Task } from "./types";

const AT_END_PX = 60;
const DRAFTS = "chat-drafts";

export interface Around {
  app: App;
  actions: Actions;
  choose(id: string): void;
  showList(): void;
  removed(id: string): void;
  close(): void;
  guard(work: Promise<unknown>): Promise<void>;
}

export class Chat {
  readonly element = el("section", { class: "chat", "aria-label": "Chat" });
  private readonly top = el("div", { class: "top" });
  private readonly log = el("div", { class: "log", role: "log", tabindex: "0" });
  private readonly field = el("textarea", { rows: "2", class: "grow", "aria-label": "Prompt" });
  private readonly agent = el("select", { "aria-label": "Agent" });
  private readonly send = button("Send", () => this.submit(), { class: "primary" });
  private readonly stop = button("Stop", () => this.around.guard(this.call("cancel")));
  private readonly views = new Map<number, { drawn: string; element: HTMLElement }>();
  private id = "";
  private heading = "";

  constructor(private readonly around: Around) {
    const { agent, agents } = around.app.link.state;
    for (const [name, label] of Object.entries(agents)) {
      if (name !== "custom") this.agent.append(new Option(label, name, false, name === agent.name));
    }
    this.field.addEventListener("input", () => this.keepDraft(this.id, this.field.value));
    this.field.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing || isTouch) return;
      event.preventDefault();
      this.submit();
    });
    const composer = el("div", { class: "composer" }, this.field, this.send, this.stop);
    this.element.append(this.top, this.log, composer);
  }

  async show(id: string): Promise<void> {
    this.id = id;
    this.views.clear();
    this.field.value = load<Record<string, string>>(DRAFTS, {})[id] ?? "";
    const about = "A chat runs in the background, and leaves the terminal as it is.";
    fill(this.log, !id && el("p", { class: "muted" }, about));
    this.frame();
    if (!isTouch) this.field.focus();
    await this.refresh();
  }

  async refresh(): Promise<void> {
    if (!this.id) return;
    const task = await this.call<Task>("get");
    if (task.task_id !== this.id) return;
    const { log } = this;
    const follows = log.scrollHeight - log.scrollTop - log.clientHeight < AT_END_PX;
    for (const exchange of task.exchanges) {
      const drawn = JSON.stringify(exchange);
      const old = this.views.get(exchange.number);
      if (old?.drawn === drawn) continue;
      const element = exchangeView(exchange, this.around.actions);
      if (old) old.element.replaceWith(element);
      else log.append(element);
      this.views.set(exchange.number, { drawn, element });
    }
    this.frame(task);
    if (follows) log.scrollTop = log.scrollHeight;
  }

  private frame(task?: Task): void {
    const busy = !!task && isActive(task.status);
    this.send.hidden = busy;
    this.stop.hidden = !busy;
    this.field.placeholder = task?.status === "needs_input" ? "Your answer" : "Ask the agent";
    const heading = JSON.stringify([this.id, task?.title, busy]);
    if (heading === this.heading) return;
    this.heading = heading;
    const { guard, showList } = this.around;
    fill(
      this.top,
      button("All chats", showList, { class: "to-list" }),
      el("h3", { class: "grow" }, this.id ? task?.title : "New chat"),
      !this.id && this.agent,
      task && !busy && button("Open in terminal", () => guard(this.openInTerminal())),
      task && !busy && button("Delete", () => guard(this.remove())),
    );
  }

  private async submit(): Promise<void> {
    const { id, send, field } = this;
    const prompt = field.value;
    if (!prompt.trim() || send.disabled || send.hidden) return;
    const deliver = async () => {
      const { task_id } = await (id
        ? this.call<Task>("continue", { prompt })
        : postJson<Task>("api/tasks/start", { prompt, agent: this.agent.value }));
      this.keepDraft(id, "");
      if (this.id === id) this.around.choose(task_id);
    };
    send.disabled = field.readOnly = true;
    await this.around.guard(deliver());
    send.disabled = field.readOnly = false;
  }

  private async openInTerminal(): Promise<void> {
    const { link, bar } = this.around.app;
    const { state, label } = link.state.agent;
    const busy = ["working", "approval", "running"].includes(state);
    if (busy && !confirm(`This ends what ${label} is doing now. Go on?`)) return;
    await this.call("open");
    link.show("agent");
    this.around.close();
    bar.focus();
  }

  private async remove(): Promise<void> {
    const { id } = this;
    if (!confirm("Delete this chat? What it changed stays as it is.")) return;
    this.id = ""; // the news of it must not make us ask for it
    await postJson("api/tasks/delete", { task_id: id }).finally(() => {
      this.id = id;
    });
    this.around.removed(id);
  }

  private keepDraft(id: string, text: string): void {
    save(DRAFTS, { ...load(DRAFTS, {}), [id]: text || undefined });
  }

  private call<Reply>(operation: string, body = {}): Promise<Reply> {
    return postJson(`api/tasks/${operation}`, { task_id: this.id, ...body });
  }
}

// Chats: the tasks, live. Also the notice for a task's request while this panel is closed.

import type { App } from "../app";
import { address, postJson, request } from "../base/api";
import { addStyles, button, el } from "../base/dom";
import { complain, notify } from "../base/notices";
import { openPanel } from "../base/panel";
import { Chat } from "./chat";
import css from "./chats.css";
import type { Actions } from "./exchange";
import { ChatList } from "./list";

const RETRY_MS = 3000;
const PACE_MS = 150;

addStyles(css);

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
const answer = ({ id }: { id: string }, approve: boolean) =>
  postJson("api/tasks/answer", { request: id, approve });

export function showRequest(app: App): void {
  const wanted = app.link.state.task_request;
  if (!wanted) return notify("task");
  notify("task", {
    text: `A task is waiting for approval: ${wanted.title}`,
    tone: "warn",
    quote: wanted.text,
    actions: [
      button("Approve", () => answer(wanted, true).catch(complain), { class: "primary" }),
      button("Deny", () => answer(wanted, false).catch(complain)),
      button("Open the chat", () => open(app, wanted.task_id)),
    ],
    fixed: true,
  });
}

export function open(app: App, first = app.link.state.task_request?.task_id ?? ""): void {
  const trouble = el("p", { class: "trouble", role: "alert" });
  const { dialog, body, close } = openPanel("Chats");
  const life = new AbortController();
  const guard = async (work: Promise<unknown>) => {
    trouble.textContent = "";
    await work.catch((error: Error) => {
      trouble.textContent = error.message;
    });
  };
  const choose = (id: string) => {
    dialog.classList.add("in-chat");
    list.mark(id);
    guard(chat.show(id));
  };
  const showList = () => dialog.classList.remove("in-chat");
  const removed = (id: string) => {
    list.forget(id);
    choose("");
    showList();
  };
  const toDesk = async (change?: number) => {
    const desk = await import("../desk/panel");
    close();
    desk.show(app, change);
  };
  const actions: Actions = {
    answer: (one, approve) => guard(answer(one, approve)),
    review: () => guard(toDesk()),
    undo: (change) => guard(toDesk(change)),
  };
  const list = new ChatList(choose, guard);
  const chat = new Chat({ app, actions, choose, showList, removed, close, guard });
  dialog.classList.add("chats");
  dialog.addEventListener("close", () => life.abort());
  body.append(list.element, list.handle, chat.element);
  body.before(trouble);
  choose(first);
  if (!first) showList();
  follow(life.signal, trouble, () => Promise.all([list.load(), chat.refresh()]));
}

async function follow(signal: AbortSignal, trouble: HTMLElement, refresh: () => Promise<unknown>) {
  let seen = "";
  let failure = "";
  while (!signal.aborted) {
    try {
      const init = { method: "POST", body: JSON.stringify({ seen }), signal };
      const news = await (await request(address("api/tasks/wait"), init)).json();
      if (news.seen !== seen) await refresh();
      seen = news.seen;
      if (trouble.textContent === failure) trouble.textContent = "";
      await sleep(PACE_MS);
    } catch (error) {
      trouble.textContent = failure = `This may be out of date. ${(error as Error).message}`;
      seen = "";
      await sleep(RETRY_MS);
    }
  }
}

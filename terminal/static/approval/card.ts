// The card above the command bar: what the agent or a chat asks, and the buttons that answer it.
import type { App } from "../app";
import { addStyles, byId, keepFocus } from "../base/dom";
import { preferences, preferencesChanged } from "../base/preferences";
import { sendToAgent } from "../link/messages";
import { withChats } from "../panels/load";
import { isCropped } from "../screen/terminal";
import css from "./card.css";
import { Card, type Question } from "./question";
import requestCss from "./request.css";

export function showCard(app: App): void {
  const { term, link, bar } = app;
  let shown = "";
  let hidden = "";
  let card: Card | undefined;

  const agentQuestion = (): Question | undefined => {
    const { dialog, label } = link.state.agent;
    if (!dialog || dialog.id === hidden) return;
    // A menu is in the terminal already, where a keyboard works it best.
    const needsTaps = link.window?.role === "agent" && (preferences.bar || isCropped(term, link));
    if (dialog.choices.length && !needsTaps) return;
    const answer = (approve: boolean) => {
      const isSent = link.ask({ type: "answer", dialog: dialog.id, approve });
      bar.focus();
      return isSent;
    };
    return {
      ...dialog,
      asker: label,
      approve: () => answer(true),
      deny: (message) => answer(false) && message && sendToAgent(link, message),
      choose: (key) => link.ask({ type: "choose", dialog: dialog.id, key }),
      toTerminal: () => {
        hidden = dialog.id;
        link.show("agent");
        link.ask({ type: "claim" });
        update();
        bar.focus();
      },
    };
  };

  const taskQuestion = (): Question | undefined => {
    const task = link.state.task_request;
    if (!task) return;
    const answer = (approve: boolean, message = "") =>
      withChats(app, (chats) => chats.answer({ request: task.id, approve, message }));
    return {
      ...task,
      asker: "A chat",
      choices: [],
      origin: [`Chat: ${task.title}`, () => withChats(app, (chats) => chats.open(app))],
      approve: () => answer(true),
      deny: (message) => answer(false, message),
    };
  };

  const update = () => {
    const question = agentQuestion() ?? taskQuestion();
    const identity = JSON.stringify(question) ?? "";
    if (identity === shown) return;
    shown = identity;
    card?.remove();
    byId("app").classList.toggle("asking", !!question);
    if (!question) return;
    card = new Card(question);
    card.element.id = "card";
    keepFocus(card.element);
    byId("bar").before(card.element);
  };

  bar.takesEnter = () => {
    if (!card?.hidesRequest || !link.state.agent.dialog) return false;
    card.expand();
    return true;
  };
  addStyles(css + requestCss);
  link.changed.listen(update);
  preferencesChanged.listen(update);
  term.onResize(update);
}

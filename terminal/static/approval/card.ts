// The card above the command bar: what the agent asks, and the buttons that answer it.
import type { Terminal } from "@xterm/xterm";
import { addStyles, byId, keepFocus } from "../base/dom";
import type { Panel } from "../base/panel";
import { preferences, preferencesChanged } from "../base/preferences";
import type { Link } from "../link/link";
import { sendToAgent } from "../link/messages";
import { isCropped } from "../screen/terminal";
import css from "./card.css";
import { compactView, fullView, type Question } from "./question";

export function showCard(term: Terminal, link: Link, afterAnswer: () => void): void {
  let shown = "";
  let hidden = "";
  let compact: HTMLElement | undefined;
  let full: Panel | undefined;

  const agentQuestion = (): Question | undefined => {
    const { dialog, label } = link.state.agent;
    if (!dialog || dialog.id === hidden) return;
    // A menu is in the terminal already, where a keyboard works it best.
    const needsTaps = link.window?.role === "agent" && (preferences.bar || isCropped(term, link));
    if (dialog.choices.length && !needsTaps) return;
    const answer = (approve: boolean) => {
      const isSent = link.ask({ type: "answer", dialog: dialog.id, approve });
      if (isSent) full?.close();
      afterAnswer();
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
        afterAnswer();
      },
    };
  };

  const update = () => {
    const question = agentQuestion();
    const identity = JSON.stringify(question) ?? "";
    if (identity === shown) return;
    shown = identity;
    compact?.remove();
    full?.close();
    byId("app").classList.toggle("asking", !!question);
    if (!question) return;
    compact = compactView(question, (toWrite) => {
      full = fullView(question, toWrite);
    });
    keepFocus(compact);
    byId("bar").before(compact);
  };

  addStyles(css);
  link.changed.listen(update);
  preferencesChanged.listen(update);
  term.onResize(update);
}

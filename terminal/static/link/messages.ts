// Messages for a prompt, and the way for those that have no field to wait in.
import { copy } from "../base/clipboard";
import { button, randomId } from "../base/dom";
import { notify } from "../base/notices";
import type { Link } from "./link";
import type { Send } from "./protocol";

export const RETRY_HELD_MS = 300;

export function newMessage(fields: Partial<Send>): Send {
  const usual = { view: "agent", text: "", files: [], submit: true, quoted: false };
  return { type: "send", id: randomId(), ...usual, ...fields };
}

/** Whether the agent's state lets a held message through. */
export function takesMessages(link: Link): boolean {
  return link.connected && ["idle", "working", "running"].includes(link.state.agent.state);
}

/** Sends until the agent has it. Its notice shows the text if that fails. */
export function sendToAgent(link: Link, text: string): void {
  const message = newMessage({ text });
  let isHeld = false;
  const retry = () => {
    if (isHeld && takesMessages(link)) isHeld = !link.send(message);
  };
  const stops = [
    link.changed.listen(retry),
    link.greeted.listen(() => link.send(message)),
    link.receipt.listen(({ id, outcome, reason }) => {
      if (id !== message.id) return;
      isHeld = outcome === "held";
      if (isHeld) return void setTimeout(retry, RETRY_HELD_MS);
      for (const stop of stops) stop();
      if (outcome !== "failed") return;
      const actions = [button("Copy", () => copy(text))];
      notify(id, { text: `Not sent. ${reason}`, tone: "warn", quote: text, actions });
    }),
  ];
  link.send(message);
}

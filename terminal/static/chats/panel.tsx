// Chats: the tasks, live.
import { useState } from "preact/hooks";
import type { App } from "../app";
import { addStyles } from "../base/dom";
import { useSession } from "../panels/live";
import { mountPanel } from "../panels/mount";
import { tasks } from "../panels/operations";
import { Attempts, Trouble, useAttempt } from "../panels/widgets";
import { Chat, NewChat } from "./chat";
import css from "./chats.css";
import { Approval } from "./exchange";
import { ChatList } from "./list";

addStyles(css);

export function open(app: App, first = app.link.state.task_request?.task_id): void {
  const panel = mountPanel(app, "Chats", "chats");
  panel.dialog.showModal();
  panel.draw(<Chats first={first} />);
}

export const { answer } = tasks;

function Chats({ first }: { first?: string }) {
  const [chosen, setChosen] = useState(first); // with none, a phone shows the list
  const [failure, attempt] = useAttempt();
  const request = useSession().task_request;
  const navigation = { choose: setChosen, showList: () => setChosen(undefined) };
  return (
    <Attempts.Provider value={attempt}>
      <Trouble>{failure}</Trouble>
      <div class={chosen === undefined ? "columns" : "columns in-chat"}>
        <ChatList chosen={chosen ?? ""} choose={setChosen} />
        {chosen ? <Chat key={chosen} id={chosen} {...navigation} /> : <NewChat {...navigation} />}
      </div>
      {/* Below the list, so that choosing a chat cannot slide Approve under the pointer. */}
      {request && request.task_id !== chosen && (
        <Approval key={request.id} id={request.id} request={request.request}>
          A chat is waiting for approval: {request.title}
        </Approval>
      )}
    </Attempts.Provider>
  );
}

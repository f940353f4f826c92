// One chat: its exchanges, and the field that continues it or begins a new one.
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { fitToText, isTouch } from "../base/dom";
import { load, save } from "../base/storage";
import { useLive } from "../panels/live";
import { useApp, usePanel } from "../panels/mount";
import { type TaskDetail, tasks } from "../panels/operations";
import { Attempts, Button, Trouble } from "../panels/widgets";
import { ExchangeView, isActive } from "./exchange";

const AT_END_PX = 60;
const DRAFTS = "chat-drafts";

interface Navigation {
  /** An empty id is a new chat. */
  choose(id: string): void;
  showList(): void;
}

export function NewChat({ choose, showList }: Navigation) {
  const { agent: live, agents } = useApp().link.state;
  const offered = Object.entries(agents).filter(([name]) => name !== "custom");
  const [agent, setAgent] = useState(live.name === "custom" ? offered[0]?.[0] : live.name);
  const start = async (prompt: string) => choose((await tasks.start({ prompt, agent })).task_id);
  return (
    <section class="chat" aria-label="Chat">
      <div class="top">
        <BackButton showList={showList} />
        <h3 class="grow">New chat</h3>
        <select
          aria-label="Agent"
          value={agent}
          onChange={(it) => setAgent(it.currentTarget.value)}
        >
          {offered.map(([name, label]) => (
            <option value={name}>{label}</option>
          ))}
        </select>
      </div>
      <div class="log">
        <p class="muted">A chat runs in the background, and leaves the terminal as it is.</p>
      </div>
      <Composer id="" send={start} />
    </section>
  );
}

export function Chat({ id, choose, showList }: Navigation & { id: string }) {
  const [{ link, bar }, panel] = [useApp(), usePanel()];
  const { data: task, error } = useLive("tasks", () => tasks.get({ task_id: id }));
  const isBusy = !!task && isActive(task.status);
  const isResting = !!task && !isBusy;

  const log = useRef<HTMLDivElement>(null);
  const { scrollHeight = 0, scrollTop = 0, clientHeight = 0 } = log.current ?? {};
  const wasAtEnd = scrollHeight - scrollTop - clientHeight < AT_END_PX;
  useLayoutEffect(() => {
    if (wasAtEnd) log.current?.scrollTo(0, log.current.scrollHeight);
  }, [task]);

  const openInTerminal = async () => {
    const { state, label } = link.state.agent;
    const isWorking = ["working", "approval", "running"].includes(state);
    if (isWorking && !confirm(`This ends what ${label} is doing now. Go on?`)) return;
    await tasks.open({ task_id: id });
    link.show("agent");
    panel.close();
    bar.focus();
  };
  const remove = async () => {
    if (!confirm("Delete this chat? What it changed stays as it is.")) return;
    showList();
    await tasks.delete({ task_id: id });
  };
  const startOver = ({ exchanges }: TaskDetail) => {
    keepDraft("", draftOf("") || (exchanges.at(-1)?.prompt ?? ""));
    choose("");
  };
  return (
    <section class="chat" aria-label="Chat">
      <div class="top">
        <BackButton showList={showList} />
        <h3 class="grow">{task?.title}</h3>
        {isResting && task.has_conversation && (
          <Button onClick={openInTerminal}>Open in terminal</Button>
        )}
        {isResting && <Button onClick={remove}>Delete</Button>}
      </div>
      <Trouble>{error}</Trouble>
      <div ref={log} class="log" role="log" tabIndex={0}>
        {task?.exchanges.map((exchange) => (
          <ExchangeView
            key={exchange.number}
            exchange={exchange}
            isUndone={task.undone_changes.includes(exchange.change ?? 0)}
          />
        ))}
      </div>
      {isResting && !task.has_conversation ? (
        <div class="composer">
          <p class="muted grow">The agent has no record of this chat, so it cannot go on.</p>
          <Button primary onClick={() => startOver(task)}>
            Ask in a new chat
          </Button>
        </div>
      ) : (
        <Composer
          id={id}
          isQuestion={task?.status === "needs_input"}
          send={(prompt) => tasks.continue({ task_id: id, prompt })}
          stop={isBusy ? () => tasks.cancel({ task_id: id }) : undefined}
        />
      )}
    </section>
  );
}

const BackButton = ({ showList }: Pick<Navigation, "showList">) => (
  <Button class="to-list" onClick={showList}>
    All chats
  </Button>
);

interface ComposerProps {
  id: string;
  isQuestion?: boolean;
  send(prompt: string): Promise<unknown>;
  /** Given while the chat is at work. */
  stop?(): unknown;
}

function Composer({ id, isQuestion, send, stop }: ComposerProps) {
  const attempt = useContext(Attempts);
  const [text, setText] = useState(draftOf(id));
  const [isSending, setSending] = useState(false);
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => void (isTouch || field.current?.focus()), []);
  useLayoutEffect(() => void (field.current && fitToText(field.current)), [text]);
  const edit = (text: string) => {
    setText(text);
    keepDraft(id, text);
  };
  const submit = async () => {
    if (!text.trim() || isSending || stop) return;
    setSending(true);
    if (await attempt(() => send(text))) edit("");
    setSending(false);
  };
  return (
    <div class="composer">
      <textarea
        ref={field}
        rows={1}
        class="grow"
        aria-label="Prompt"
        placeholder={isQuestion ? "Your answer" : "Ask the agent"}
        value={text}
        readOnly={isSending}
        onInput={({ currentTarget }) => edit(currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.isComposing || isTouch) return;
          event.preventDefault();
          submit();
        }}
      />
      {stop ? (
        <Button onClick={stop}>Stop</Button>
      ) : (
        <button type="button" class="primary" disabled={isSending} onClick={submit}>
          Send
        </button>
      )}
    </div>
  );
}

const draftOf = (id: string) => load<Record<string, string>>(DRAFTS, {})[id] ?? "";
const keepDraft = (id: string, text: string) =>
  save(DRAFTS, { ...load(DRAFTS, {}), [id]: text || undefined });

// One prompt, what the agent did about it, and its answer.
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Card } from "../approval/question";
import { address, loadModule } from "../base/api";
import { useApp, usePanel } from "../panels/mount";
import { type ApprovalRequest, type Exchange, type TaskState, tasks } from "../panels/operations";
import { Attempts, Button, type Children } from "../panels/widgets";
import { Markdown } from "./markdown";

const STEP_LABELS: Record<string, string> = { command: "Run", edit: "Edit", tool: "Use" };
export const STATUSES: Record<TaskState, string> = {
  queued: "Queued",
  running: "Working",
  completed: "Done",
  needs_input: "Needs your answer",
  failed: "Failed",
  cancelled: "Cancelled",
  interrupted: "Cut off",
};
export const isActive = (status: TaskState) => status === "queued" || status === "running";

export function ExchangeView({ exchange, isUndone }: { exchange: Exchange; isUndone: boolean }) {
  const { status, request, change, question, problems, summary, attachments } = exchange;
  const [app, panel] = [useApp(), usePanel()];
  const isAnswer = status === "completed" || status === "needs_input";
  const text = exchange.details || (question ? "" : summary);
  const asks = request?.approved === null;
  const toDesk = async (id: number, undo: boolean) => {
    const desk = await loadModule(import("../desk/panel"));
    panel.close();
    desk.showEntry(app, { id, undo });
  };
  return (
    <article>
      <p class="prompt">{exchange.prompt}</p>
      <Steps {...exchange} />
      {asks && (
        <Approval id={request.id} request={request.content}>
          This needs your approval. Unanswered, it is denied at {timeOf(request.expires)}.
        </Approval>
      )}
      {!isAnswer && !asks && (
        <p class={`state ${status}`}>{exchange.stopping ? "Stopping" : STATUSES[status]}</p>
      )}
      {!isAnswer && !text.startsWith(summary) && <p>{summary}</p>}
      {problems.slice(1).map((problem) => (
        <p>{problem}</p>
      ))}
      {text && <Markdown source={text} />}
      {question && (
        <div class="ask">
          <Markdown source={question} />
        </div>
      )}
      {attachments.length > 0 && (
        <div class="pictures">
          {attachments.map((name) => (
            <Picture name={name} />
          ))}
        </div>
      )}
      {change !== null && (
        <div class="row">
          {isUndone ? (
            <span class="muted">Its changes were undone.</span>
          ) : (
            <Button primary={problems.length > 0} onClick={() => toDesk(change, true)}>
              Undo
            </Button>
          )}
          <Button onClick={() => toDesk(change, false)}>See the changes</Button>
        </div>
      )}
    </article>
  );
}

/** The same card as below the terminal. */
export function Approval({
  id,
  request,
  children,
}: Children & { id: string; request: ApprovalRequest }) {
  const place = useRef<HTMLElement>(null);
  const attempt = useContext(Attempts);
  useLayoutEffect(() => {
    const answer = (approve: boolean, message = "") =>
      attempt(() => tasks.answer({ request: id, approve, message }));
    const card = new Card({
      id,
      asker: "A chat",
      request,
      choices: [],
      approve: () => answer(true),
      deny: (message) => answer(false, message),
    });
    place.current?.append(card.element);
    return () => card.remove();
  }, [id]);
  return (
    <section class="approval" aria-label="Approval" ref={place}>
      <p>{children}</p>
    </section>
  );
}

const timeOf = (seconds: number) =>
  new Date(seconds * 1000).toLocaleTimeString([], { timeStyle: "short" });

function Steps({ activity, status }: Exchange) {
  if (!activity.length) return null;
  return (
    <details open={isActive(status)}>
      <summary>{activity.length === 1 ? "1 step" : `${activity.length} steps`}</summary>
      <ul>
        {activity.map(({ kind, text }) => (
          <li class={kind}>
            {STEP_LABELS[kind] ? [`${STEP_LABELS[kind]} `, <code>{text}</code>] : text}
          </li>
        ))}
      </ul>
    </details>
  );
}

function Picture({ name }: { name: string }) {
  const [isLarge, setLarge] = useState(false);
  const [isGone, setGone] = useState(false);
  const source = address(`api/uploads/${encodeURIComponent(name)}`).href;
  if (isGone) return <p>{name} is no longer stored.</p>;
  return (
    <button type="button" class={isLarge ? "large" : ""} onClick={() => setLarge(!isLarge)}>
      <img src={source} alt={name} onError={() => setGone(true)} />
    </button>
  );
}

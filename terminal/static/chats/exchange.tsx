// One prompt, what the agent did about it, and its answer.
import { useState } from "preact/hooks";
import { address, loadModule } from "../base/api";
import { useApp, usePanel } from "../panels/mount";
import { type Exchange, type TaskState, tasks } from "../panels/operations";
import { Button, type Children } from "../panels/widgets";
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

export function ExchangeView({ exchange }: { exchange: Exchange }) {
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
        <Approval request={request}>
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
          <Button primary={problems.length > 0} onClick={() => toDesk(change, true)}>
            Undo
          </Button>
          <Button onClick={() => toDesk(change, false)}>See the changes</Button>
        </div>
      )}
    </article>
  );
}

export function Approval(props: Children & { request: { id: string; text: string } }) {
  const answer = (approve: boolean) => () => tasks.answer({ request: props.request.id, approve });
  return (
    <section class="ask" aria-label="Approval">
      <p>{props.children}</p>
      <pre tabIndex={0}>{props.request.text}</pre>
      <div class="row">
        <Button primary onClick={answer(true)}>
          Approve
        </Button>
        <Button onClick={answer(false)}>Deny</Button>
      </div>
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

// The chats, most recent first, beside a handle that sets their width.
import { useRef, useState } from "preact/hooks";
import { load, save } from "../base/storage";
import { useLive } from "../panels/live";
import { type TaskSummary, tasks } from "../panels/operations";
import { Button, Trouble } from "../panels/widgets";
import { STATUSES } from "./exchange";

const PAGE = 30;
const MAX_PAGE = 500;
const WIDTH = { least: 160, most: 520, step: 20, key: "chats-width" };

export function ChatList({ chosen, choose }: { chosen: string; choose(id: string): void }) {
  const [count, setCount] = useState(PAGE);
  const [width, setWidth] = useState(load(WIDTH.key, 260));
  const { data, error } = useLive("tasks", () => newest(count), count);
  const list = useRef<HTMLElement>(null);
  const resize = (wanted: number) => {
    const allowed = Math.round(Math.min(WIDTH.most, Math.max(WIDTH.least, wanted)));
    setWidth(allowed);
    save(WIDTH.key, allowed);
  };
  return (
    <>
      <nav ref={list} aria-label="Chats" style={{ "--width": `${width}px` }}>
        <Button primary onClick={() => choose("")}>
          New chat
        </Button>
        <Trouble>{error}</Trouble>
        <ul>
          {data?.found.map(({ task_id: id, ...task }) => (
            <li key={id}>
              <button type="button" aria-current={id === chosen} onClick={() => choose(id)}>
                <b>{task.title}</b>
                <small class={task.awaits_approval ? "asking" : task.status}>{noteOn(task)}</small>
              </button>
            </li>
          ))}
          {data?.found.length === 0 && <li class="muted">No chats yet.</li>}
        </ul>
        {data?.hasOlder && <Button onClick={() => setCount(count + PAGE)}>Load older</Button>}
      </nav>
      <hr
        class="handle"
        tabIndex={0}
        aria-label="Width of the list"
        aria-orientation="vertical"
        aria-valuemin={WIDTH.least}
        aria-valuemax={WIDTH.most}
        aria-valuenow={width}
        onPointerDown={(event) => {
          event.preventDefault();
          event.currentTarget.setPointerCapture(event.pointerId);
        }}
        onPointerMove={({ currentTarget, pointerId, clientX }) => {
          const left = list.current?.getBoundingClientRect().left ?? 0;
          if (currentTarget.hasPointerCapture(pointerId)) resize(clientX - left);
        }}
        onKeyDown={({ key }) => {
          const way = { ArrowLeft: -1, ArrowRight: 1 }[key];
          if (way) resize(width + way * WIDTH.step);
        }}
      />
    </>
  );
}

async function newest(count: number) {
  const found: TaskSummary[] = [];
  let offset: number | null = 0;
  while (offset !== null && offset < count) {
    const limit: number = Math.min(MAX_PAGE, count - offset);
    const page = await tasks.list({ limit, offset, summary: true });
    found.push(...page.tasks);
    offset = page.next_offset;
  }
  return { found, hasOlder: offset !== null };
}

function noteOn({ status, awaits_approval, updated_at }: Omit<TaskSummary, "task_id">): string {
  const time = new Date(updated_at).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
  return `${awaits_approval ? "Needs approval" : STATUSES[status]} · ${time}`;
}

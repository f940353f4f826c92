// What each automation that a change touched would have done in the last seven days.
import { useState } from "preact/hooks";
import { useLive } from "../panels/live";
import { showPanel } from "../panels/load";
import { useApp } from "../panels/mount";
import {
  type RunLine,
  replay,
  type Timeline,
  type TimelineDay,
  type TimelineRun,
} from "../panels/operations";
import { Button } from "../panels/widgets";
import { Fold, List, plural } from "./parts";

type Mark = TimelineRun["mark"];
type Entry = { id: number; revision: number };

const OPEN_AT_FIRST = 3; // each one costs the home a few seconds of work
const FRESH_MS = 10 * 60_000;
const DAY_MINUTES = 24 * 60;
const MARKS: Record<Mark, string> = {
  same: "runs",
  new: "new",
  gone: "no longer",
  changed: "different",
  error: "fails",
  idle: "stopped",
  unknown: "not known",
};

const fetched = new Map<string, Promise<Timeline | null>>();
let last: Promise<unknown> = Promise.resolve();

/** Replays go one at a time, so that they never take up all of the server's processes. */
function timelineOf({ id, revision }: Entry, index: number): Promise<Timeline | null> {
  const key = `${id} ${revision} ${index}`;
  const forget = () => void fetched.delete(key);
  const known = fetched.get(key);
  if (known) return known;
  const asked = last.then(() => replay.compare({ id, index }));
  fetched.set(key, asked);
  last = asked.then((found) => (found ? setTimeout(forget, FRESH_MS) : forget()), forget);
  return asked;
}

export function Replays(entry: Entry) {
  const { data } = useLive(null, () => replay.changed({ id: entry.id }), entry.revision);
  return (
    <>
      {data?.map((name, index) => (
        <Automation key={`${entry.revision} ${index}`} entry={entry} name={name} index={index} />
      ))}
    </>
  );
}

function Automation({ name, ...which }: { entry: Entry; name: string; index: number }) {
  const [isOpen, setOpen] = useState(which.index < OPEN_AT_FIRST);
  return (
    <details class="file replay" open={isOpen} onToggle={(it) => setOpen(it.currentTarget.open)}>
      <summary>
        <span class="grow headline">{name}</span>
        <span class="muted">Last 7 days</span>
      </summary>
      <div class="stack">{isOpen && <Week {...which} />}</div>
    </details>
  );
}

function Week({ entry, index }: { entry: Entry; index: number }) {
  const app = useApp();
  const { data, error, reload } = useLive(null, () => timelineOf(entry, index));
  if (error) {
    return (
      <div class="row">
        <p class="grow">Could not be replayed. {error}</p>
        <Button onClick={reload}>Try again</Button>
      </div>
    );
  }
  if (data === null) {
    return (
      <div class="row">
        <p class="grow muted">To see what it would have done, add the integration.</p>
        <Button onClick={() => showPanel(app, "Settings")}>Open Settings</Button>
      </div>
    );
  }
  if (!data) return <p class="muted">Replaying…</p>;
  const used = data.days.flatMap((day) => [...day.before, ...day.after].map(({ mark }) => mark));
  return (
    <>
      <p class="headline">{data.headline}</p>
      {data.warnings.map((warning) => (
        <p class="card warn">{warning}</p>
      ))}
      {data.days.length > 0 && (
        <div class="week">
          <div class="hours muted" aria-hidden="true">
            {["00", "06", "12", "18"].map((hour) => (
              <span>{hour}:00</span>
            ))}
          </div>
          {data.days.map((day) => (
            <Day day={day} hasBefore={data.has_before} />
          ))}
          <p class="legend muted">
            {(Object.keys(MARKS) as Mark[])
              .filter((mark) => used.includes(mark))
              .map((mark) => (
                <span>
                  <i class={`mark ${mark}`} /> {MARKS[mark]}
                </span>
              ))}
            <span>
              {data.has_before && "Upper line: before. Lower: after. "}Open a day to see its runs.
            </span>
          </p>
        </div>
      )}
      {data.notes.length > 0 && (
        <Fold label={`What to know (${data.notes.length})`} open={!data.is_whole}>
          <List items={data.notes} />
        </Fold>
      )}
    </>
  );
}

function Day({ day, hasBefore }: { day: TimelineDay; hasBefore: boolean }) {
  const share = (minute: number) => `${(100 * minute) / DAY_MINUTES}%`;
  const { first_minute: from, last_minute: to } = day;
  return (
    <details class="day">
      <summary aria-label={`${day.label}: ${plural(day.count, "run")}`}>
        <span>{day.label}</span>
        <span class="lanes">
          {(hasBefore ? [day.before, day.after] : [day.after]).map((marks) => (
            <span class="lane">
              <b style={{ left: share(from), width: share(to - from) }} />
              {marks.map(({ minute, mark }) => (
                <i class={`mark ${mark}`} style={{ left: share(minute) }} />
              ))}
            </span>
          ))}
        </span>
        <span class="muted">{day.count.toLocaleString()}</span>
      </summary>
      {day.runs.map((run) => (
        <details class="run">
          <summary>
            <time>{run.time}</time>
            <span class="grow">{run.title}</span>
            {run.mark !== "same" && <span class={`tag ${run.mark}`}>{MARKS[run.mark]}</span>}
          </summary>
          {run.before.length > 0 && <Steps title="Before" lines={run.before} />}
          {run.after.length > 0 ? (
            <Steps title={run.before.length ? "After" : ""} lines={run.after} />
          ) : (
            <p class="muted">
              {run.mark === "gone" ? "Now nothing triggers it then." : "Could not be replayed now."}
            </p>
          )}
        </details>
      ))}
      {day.left_out > 0 && <p class="muted">and {day.left_out.toLocaleString()} more</p>}
      {!day.runs.length && <p class="muted">Nothing in the replay triggered it.</p>}
    </details>
  );
}

const Steps = ({ title, lines }: { title: string; lines: RunLine[] }) => (
  <>
    {title && <h4>{title}</h4>}
    <ol>
      {lines.map(({ time, kind, text, detail }) => (
        <li class={kind}>
          <time>{time}</time>
          <span>
            {text}
            {detail && <span class="muted">{detail}</span>}
          </span>
        </li>
      ))}
    </ol>
  </>
);

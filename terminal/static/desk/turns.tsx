// The list of turns and checkpoints, each of which unfolds into its diffs.
import { useEffect, useRef, useState } from "preact/hooks";
import { useLive } from "../panels/live";
import { desk, type Overview, type Summary } from "../panels/operations";
import { Button } from "../panels/widgets";
import { FileView } from "./diff";
import { Fold, List, plural, some, Tag, when } from "./parts";
import { Replays } from "./replay";
import { Irreversible, UndoButton } from "./undo";

const OPEN_LINES = 300; // past this many, further files start folded

interface TurnsProps {
  changes: Overview;
  /** The entry to unfold and scroll to. Without one, the latest is unfolded. */
  wanted?: { id: number };
  showOlder(): void;
}

export function Turns({ changes, wanted, showOlder }: TurnsProps) {
  const { entries, older, changed_now } = changes;
  const first = useRef<Summary | undefined>(undefined);
  first.current ??= entries.find(({ kind }) => kind === "turn") ?? entries.find((it) => it.count);
  const latest = wanted || first.current?.is_routine ? undefined : first.current?.id;
  const isRunning = entries.some((entry) => entry.state === "running");
  return (
    <>
      <div class="row">
        <p class="grow" role="status">
          {changed_now ? plural(changed_now, "file") : "No files"} changed{" "}
          {isRunning ? "in this turn" : "since the last checkpoint"}
        </p>
        <Button onClick={desk.checkpoint}>Checkpoint</Button>
      </div>
      {wanted && !older && !entries.some(({ id }) => id === wanted.id) && (
        <p class="card warn">Change #{wanted.id} is no longer kept.</p>
      )}
      <div class="turns">
        {entries.map((entry) => (
          <Turn
            key={entry.id}
            entry={entry}
            open={entry.id === latest}
            wanted={entry.id === wanted?.id ? wanted : undefined}
          />
        ))}
      </div>
      {!entries.length && (
        <p class="muted">Each turn that changes something will appear here, to undo.</p>
      )}
      {older > 0 && <Button onClick={showOlder}>Show older</Button>}
      <Coverage {...changes} />
    </>
  );
}

function Coverage({ covered, left_out }: Overview) {
  const total = left_out.reduce((sum, group) => sum + group.count, 0);
  const groups = left_out.map((it) => [<b>{it.reason}: </b>, some(it.names, it.count)]);
  return (
    <Fold label={`${plural(covered, "file")} covered, ${total.toLocaleString()} left out`}>
      <p class="muted">Changes to what is left out are not shown, and cannot be undone.</p>
      <List items={groups} />
    </Fold>
  );
}

function Turn({ entry, open, wanted }: { entry: Summary; open: boolean; wanted?: object }) {
  const { id, state, names, count } = entry;
  const [isOpen, setOpen] = useState(open);
  const row = useRef<HTMLDetailsElement>(null);
  useEffect(() => {
    if (!wanted) return;
    setOpen(true);
    row.current?.scrollIntoView();
  }, [wanted]);
  const facts = [when(entry.time), entry.agent, some(names, count) || "no changes"];
  return (
    <details ref={row} class="turn" open={isOpen} onToggle={(it) => setOpen(it.currentTarget.open)}>
      <summary>
        <span class="grow">
          <span class={entry.is_routine ? "muted" : "headline"}>{entry.title}</span>
          <span class="muted">{facts.filter(Boolean).join(" · ")}</span>
        </span>
        {state !== "done" && <Tag tone={state === "running" ? "accent" : "warn"}>{state}</Tag>}
        {entry.undone && <Tag>{entry.undone === "fully" ? "undone" : "partly undone"}</Tag>}
        {entry.overlaps.length > 0 && <Tag tone="warn">overlap</Tag>}
        {id > 0 && <span class="muted">#{id}</span>}
      </summary>
      <div class="stack">{isOpen && <Diffs {...entry} />}</div>
    </details>
  );
}

function Diffs({ id, kind, revision, undone, state }: Summary) {
  const { data, error } = useLive(null, () => desk.detail({ id }), revision);
  if (error) return <p class="bad">{error}</p>;
  if (!data) return <p class="muted">Loading…</p>;
  const files = [...data.files, ...data.settings];
  if (!files.length && !data.irreversible.length) {
    return <p class="muted">Nothing had changed since the checkpoint before.</p>;
  }
  const canUndo = files.length > 0 && undone !== "fully";
  const hasYaml = data.files.some(({ name }) => /\.ya?ml$/.test(name));
  let lines = 0;
  return (
    <>
      {canUndo && (
        <div class="row">
          <UndoButton command={{ id }}>
            {kind === "turn" ? "Undo this turn" : "Undo these changes"}
          </UndoButton>
        </div>
      )}
      <Irreversible actions={data.irreversible} />
      {hasYaml && state !== "running" && <Replays id={id} revision={revision} />}
      {files.map((file, index) => {
        const open = lines < OPEN_LINES && !file.name.startsWith(".storage/");
        lines += file.lines.length + 10;
        return (
          <FileView key={`${index} ${file.name}`} file={file} open={open}>
            {files.length > 1 && canUndo && (
              <UndoButton command={{ id, files: [file.name] }}>
                {index < data.files.length ? "Undo this file" : "Undo this"}
              </UndoButton>
            )}
          </FileView>
        );
      })}
    </>
  );
}

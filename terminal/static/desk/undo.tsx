// An undo happens at one tap, unless the server has something to show first.
import { desk, type UndoCommand, type UndoPreview, type UndoResult } from "../panels/operations";
import { Button, type Children } from "../panels/widgets";
import { FileView } from "./diff";
import { List, type News, plural, some, useDesk, when } from "./parts";

const NAMED = 5;

export function UndoButton(props: Children & { command: UndoCommand; primary?: boolean }) {
  const { tell } = useDesk();
  return (
    <Button primary={props.primary} onClick={async () => tell(await undo(props.command))}>
      {props.children}
    </Button>
  );
}

/** Ask the server to undo, and return what to tell the user. */
export async function undo(command: UndoCommand): Promise<News | undefined> {
  const { undone, preview, ...reload } = await desk.undo(command);
  if (preview) return { tone: "warn", content: <Question command={command} {...preview} /> };
  if (!undone) return;
  const isPartial = Object.keys(undone.refused).length > 0 || undone.irreversible.length > 0;
  const tone = isPartial || reload.not_reloaded ? "warn" : "good";
  return { tone, content: <Report {...undone} {...reload} isPartial={isPartial} /> };
}

type ReportProps = UndoResult & { isPartial: boolean; reloaded: string[]; not_reloaded: string };

function Report({ isPartial, reloaded, not_reloaded, ...undone }: ReportProps) {
  const { id, is_redo } = undone;
  const verb = is_redo ? "redone" : "undone";
  const headline = isPartial ? `Partly ${verb}` : is_redo ? "Redone" : "Undone";
  return (
    <>
      <h3>{reloaded.length ? `${headline} and reloaded` : headline}</h3>
      <p>{named(undone.restored)}</p>
      {not_reloaded && <p>{not_reloaded}</p>}
      {undone.needs_reload && !reloaded.length && !not_reloaded && (
        <p>It is not live until Home Assistant is reloaded.</p>
      )}
      {refusals(undone.refused)}
      <Irreversible actions={undone.irreversible} />
      <div class="row">
        <UndoButton command={{ id }}>{is_redo ? "Undo again" : "Redo"}</UndoButton>
      </div>
    </>
  );
}

export function Irreversible({ actions }: { actions: string[] }) {
  if (!actions.length) return null;
  return (
    <div>
      <b>Cannot be undone:</b>
      <List items={actions} />
    </div>
  );
}

function Question({ command, ...preview }: UndoPreview & { command: UndoCommand }) {
  const { tell } = useDesk();
  const { entry, conflicts, overlaps, token } = preview;
  const steps = Object.keys(preview.steps);
  const reasons = refusals(preview.refused);
  if (!steps.length) {
    return (
      <>
        <h3>Nothing was undone</h3>
        {reasons}
        <Irreversible actions={preview.irreversible} />
        {!reasons.length && !preview.irreversible.length && <p>All is as it was before it.</p>}
      </>
    );
  }
  const hasOthers = steps.some((name) => !conflicts.some((file) => file.name === name));
  return (
    <>
      <h3>Undo {plural(steps.length, "change")}?</h3>
      <p>{named(steps)}</p>
      {entry.state === "running" && <p>The agent is still at work, and may edit again.</p>}
      {overlaps.length > 0 && [
        <p>These turns ran at the same time, so some of the changes may be theirs:</p>,
        <List items={overlaps.map((other) => `${when(other.time)}: ${other.title}`)} />,
      ]}
      {conflicts.length > 0 && <p>It would overwrite these later edits:</p>}
      {conflicts.map((file) => (
        <FileView file={file} open />
      ))}
      {reasons}
      <Irreversible actions={preview.irreversible} />
      <div class="row">
        <UndoButton primary command={{ ...command, consent: token }}>
          {conflicts.length ? "Overwrite them" : "Undo anyway"}
        </UndoButton>
        {conflicts.length > 0 && hasOthers && (
          <UndoButton command={{ ...command, keep_later: true }}>Undo only the rest</UndoButton>
        )}
        <Button onClick={() => tell()}>Cancel</Button>
      </div>
    </>
  );
}

const named = (names: string[]) => some(names.slice(0, NAMED), names.length);

function refusals(refused: Record<string, string>) {
  return [...new Set(Object.values(refused))].map((why) => (
    <p>
      <b>Not restored: {named(Object.keys(refused).filter((name) => refused[name] === why))}. </b>
      {why}
    </p>
  ));
}

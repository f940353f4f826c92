// The check's verdict, and the smallest step that applies the changes.
import { useEffect, useState } from "preact/hooks";
import { isUnreachable } from "../base/api";
import { useLive } from "../panels/live";
import {
  type Applied,
  desk,
  type Issue,
  type Overview,
  type Summary,
  type Verdict,
} from "../panels/operations";
import { Button, useAttempt } from "../panels/widgets";
import { AskAgent, Fold, List, plural, Tag, useDesk, when } from "./parts";
import { UndoButton } from "./undo";

const SETTLE_MS = 1000; // after a turn, the agent's own hook is usually checking already
const QUOTED = 15;
const WAY_BACK = "If Home Assistant does not start, the last configuration that ran is put back.";
const LOOKS = {
  passed: ["good", "The check passed"],
  failed: ["bad", "The check failed"],
  incomplete: ["warn", "Only partly checked"],
} as const;

export function VerdictCard({ changes, refresh }: { changes: Overview; refresh(): Promise<void> }) {
  const [isChecking, setChecking] = useState(false);
  const [failure, attempt] = useAttempt();
  const backup = useState(false);
  const isInTurn = changes.entries.some((entry) => entry.state === "running");
  const isDue = changes.is_stale && !isInTurn && !failure && !isChecking;
  const check = async () => {
    setChecking(true);
    await attempt(desk.check);
    await refresh(); // files may have changed again meanwhile
    setChecking(false);
  };
  useEffect(() => {
    const timer = isDue ? setTimeout(check, changes.verdict ? SETTLE_MS : 0) : 0;
    return () => clearTimeout(timer);
  }, [changes, isDue]);

  const verdict = changes.is_stale || isChecking ? null : changes.verdict;
  const waiting = isChecking || isDue ? "Checking…" : "Not checked yet";
  const [tone, headline] = verdict ? LOOKS[verdict.status] : ["", waiting];
  return (
    <section class={`card stack ${tone}`} aria-label="Check">
      <div class="row">
        <h3 class="grow" aria-live="polite">
          {headline}
        </h3>
        {verdict && <span class="muted time">{when(verdict.time)}</span>}
        <Button onClick={() => isChecking || check()}>
          {verdict ? "Check again" : "Check now"}
        </Button>
      </div>
      {failure && <p class="bad">{failure}</p>}
      {!verdict && isInTurn && <p class="muted">It is checked when the turn ends.</p>}
      {verdict && <Problems {...verdict} entries={changes.entries} />}
      {verdict && <NextSteps key={verdict.time} verdict={verdict} backup={backup} />}
    </section>
  );
}

function NextSteps(props: { verdict: Verdict; backup: [boolean, (wanted: boolean) => void] }) {
  const { entry: id, issues } = props.verdict;
  const [backup, setBackup] = props.backup;
  const { tell } = useDesk();
  const { data: offer, reload: refresh } = useLive(null, desk.offer);
  const errors = issues.filter((issue) => issue.severity === "error");
  const quoted = errors.slice(0, QUOTED).map((issue) => `${place(issue)} ${issue.message}`);
  const needsRestart = !!offer?.can_restart && offer.restart_for.length > 0;
  const canApply = offer?.can_reload || needsRestart;
  if (!errors.length && !canApply) return null;

  const report = (done: string, { not_working }: Applied) =>
    tell(
      not_working.length
        ? { tone: "warn", content: `${done}, but ${not_working.join(", ")}.` }
        : { tone: "good", content: `${done}.` },
    );
  const reload = async () => {
    const done = await desk.reload({ backup }).finally(refresh);
    report(`Reloaded ${partsOf(done.reloads) || "nothing"}`, done);
  };
  const restart = async () => {
    if (!confirm(`Restart Home Assistant? Automations stop until it is back. ${WAY_BACK}`)) return;
    try {
      report("Home Assistant has restarted", await desk.restart({ backup }).finally(refresh));
    } catch (error) {
      // This page is served through Home Assistant, so the answer may go down with it.
      if (!isUnreachable(error)) throw error;
      tell({ tone: "warn", content: "No answer came, as when Home Assistant is restarting." });
    }
  };
  return (
    <>
      {needsRestart && (
        <p>
          Changes to {offer.restart_for.join(", ")} need a restart. {WAY_BACK}
        </p>
      )}
      <div class="row">
        {id !== null && (
          <UndoButton primary command={{ id, reload: true }}>
            Undo and reload
          </UndoButton>
        )}
        {errors.length > 0 && (
          <AskAgent text={`Please fix what the configuration check found:\n${quoted.join("\n")}`} />
        )}
        {offer?.can_reload && (
          <Button primary={!needsRestart && !errors.length} onClick={reload}>
            Reload {partsOf(offer.reloads)}
          </Button>
        )}
        {canApply && offer?.can_restart && (
          <Button primary={needsRestart} onClick={restart}>
            Restart
          </Button>
        )}
      </div>
      {canApply && offer?.can_back_up && (
        <label class="row">
          <input type="checkbox" checked={backup} onChange={() => setBackup(!backup)} />
          Make a backup first
        </label>
      )}
    </>
  );
}

const place = ({ file, line }: Issue) => (line ? `${file}:${line}` : file);

/** Name reload actions: "frontend.reload_themes" is "themes", "scene.reload" is "scenes". */
function partsOf(actions: string[]): string {
  const names = actions.map((action) => action.replace(/^.*\.reload_|\.reload$/, ""));
  const spoken = names.map((name) => name.replace(/^(automation|script|scene)$/, "$1s"));
  return spoken.length > 3 ? `${spoken.length} parts` : spoken.join(", ").replaceAll("_", " ");
}

function Problems({ issues, more, unchecked, entries }: Verdict & { entries: Summary[] }) {
  const item = (issue: Issue) => [
    issue.is_new && <Tag tone={issue.severity === "error" ? "bad" : "warn"}>{issue.severity}</Tag>,
    issue.file && <code>{place(issue)} </code>,
    issue.message,
  ];
  const fresh = issues.filter((issue) => issue.is_new);
  const culprits = [...new Set(fresh.map((issue) => issue.entry))];
  const titleOf = (id: number | null) => entries.find((entry) => entry.id === id)?.title ?? id;
  const old = issues.filter((issue) => !issue.is_new);
  const isOldToBlame = !fresh.length && old.some((issue) => issue.severity === "error");
  return (
    <>
      {unchecked && <p class="muted">{unchecked}</p>}
      {culprits.map((id) => (
        <div key={id}>
          <p class="muted">Came with: {titleOf(id)}</p>
          <List items={fresh.filter((issue) => issue.entry === id).map(item)} />
        </div>
      ))}
      {old.length > 0 && (
        <Fold label={`${plural(old.length, "problem")} from before`} open={isOldToBlame}>
          <List items={old.map(item)} />
        </Fold>
      )}
      {more > 0 && <p class="muted">{plural(more, "more problem")} not listed.</p>}
    </>
  );
}

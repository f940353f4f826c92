// The check's verdict, and the smallest step that applies the changes.
import { useEffect, useState } from "preact/hooks";
import { isUnreachable } from "../base/api";
import { useLive } from "../panels/live";
import { desk, type Issue, type Overview, type Verdict } from "../panels/operations";
import { Button, useAttempt } from "../panels/widgets";
import { AskAgent, Fold, List, plural, Tag, useDesk, when } from "./parts";
import { UndoButton } from "./undo";

const SETTLE_MS = 1000; // after a turn, the agent's own hook is usually checking already
const QUOTED = 15;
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
      {verdict && <Problems {...verdict} />}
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

  const reload = async () => {
    const done = await desk.reload({ backup }).finally(refresh);
    tell({ tone: "good", content: `Reloaded ${partsOf(done) || "nothing"}.` });
  };
  const restart = async () => {
    if (!confirm("Restart Home Assistant? Automations stop until it is back.")) return;
    try {
      await desk.restart({ backup }).finally(refresh);
      tell({ tone: "good", content: "Home Assistant was told to restart." });
    } catch (error) {
      // This page is served through Home Assistant, so the answer may go down with it.
      if (!isUnreachable(error)) throw error;
      tell({ tone: "warn", content: "No answer came, as when Home Assistant is restarting." });
    }
  };
  return (
    <>
      {needsRestart && <p>Changes to {offer.restart_for.join(", ")} need a restart.</p>}
      <div class="row">
        {id !== null && errors.some((issue) => issue.is_new) && (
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
        {canApply && <Button onClick={() => desk.dismiss().then(refresh)}>Already applied</Button>}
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

const place = ({ file, line }: Issue) => (file ? `${file}:${line}` : "");

/** Name reload actions: "frontend.reload_themes" is "themes", "scene.reload" is "scenes". */
function partsOf(actions: string[]): string {
  const names = actions.map((action) => action.replace(/^.*\.reload_|\.reload$/, ""));
  const spoken = names.map((name) => name.replace(/^(automation|script|scene)$/, "$1s"));
  return spoken.length > 3 ? `${spoken.length} parts` : spoken.join(", ").replaceAll("_", " ");
}

function Problems({ issues, more, unchecked }: Verdict) {
  const item = (issue: Issue) => [
    issue.is_new && <Tag tone={issue.severity === "error" ? "bad" : "warn"}>new</Tag>,
    issue.file && <code>{place(issue)} </code>,
    issue.message,
  ];
  const fresh = issues.filter((issue) => issue.is_new);
  const old = issues.filter((issue) => !issue.is_new);
  const isOldToBlame = !fresh.length && old.some((issue) => issue.severity === "error");
  return (
    <>
      {unchecked && <p class="muted">{unchecked}</p>}
      {fresh.length > 0 && <List items={fresh.map(item)} />}
      {old.length > 0 && (
        <Fold label={`${plural(old.length, "problem")} from before`} open={isOldToBlame}>
          <List items={old.map(item)} />
        </Fold>
      )}
      {more > 0 && <p class="muted">{plural(more, "more problem")} not listed.</p>}
    </>
  );
}

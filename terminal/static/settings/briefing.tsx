// The user's own part of AGENTS.md.
import { useState } from "preact/hooks";
import { useLive } from "../panels/live";
import { type InstructionsEdit, settings } from "../panels/operations";
import { Button, Guarded } from "../panels/widgets";
import { Section } from "./forms";

/** What was typed but not saved outlives the panel, which one stray tap closes. */
let unsaved: InstructionsEdit | undefined;

export function BriefingSection() {
  const { data, error, reload } = useLive(null, settings.instructions);
  const [edit, setEdit] = useState(unsaved);
  const [outcome, setOutcome] = useState("");
  const change = (next?: InstructionsEdit, outcome = "") => {
    unsaved = next;
    setEdit(next);
    setOutcome(outcome);
  };
  const shown = edit ?? data;
  const save = async () => {
    if (!shown) return;
    const { revision } = await settings.saveInstructions({
      text: shown.text,
      revision: shown.revision,
    });
    await reload();
    if (unsaved === edit) change(undefined, "Saved. The agent reads it when it next starts.");
    else change(unsaved && { ...unsaved, revision }); // typing went on meanwhile
  };
  return (
    <Section title="Instructions for the agent">
      <span class="muted">House rules and preferences, kept in AGENTS.md.</span>
      <textarea
        rows={8}
        aria-label="Your instructions"
        disabled={!shown}
        value={shown?.text}
        onInput={(it) => change({ text: it.currentTarget.value, revision: shown?.revision ?? "" })}
      />
      <Guarded error={error}>
        <div class="row">
          <span class="muted grow" role="status">
            {edit ? "Not saved yet." : outcome}
          </span>
          <Button onClick={() => reload().then(() => change())}>Revert</Button>
          <Button primary onClick={save}>
            Save
          </Button>
        </div>
      </Guarded>
      {data?.block && (
        <details>
          <summary>What Agent Terminal adds</summary>
          <pre>{data.block}</pre>
        </details>
      )}
    </Section>
  );
}

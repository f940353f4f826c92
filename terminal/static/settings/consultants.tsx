// Who may be asked for a second opinion, and Mall Cop's review.
import { useEffect } from "preact/hooks";
import { useLive } from "../panels/live";
import { useApp } from "../panels/mount";
import { type ConsultantInfo, type ConsultantsChange, consultants } from "../panels/operations";
import { Trouble } from "../panels/widgets";
import { AccountCard } from "./accounts";
import { Checkbox, type Options, Section, Select, TextField } from "./forms";

type Save = (change: ConsultantsChange) => Promise<void>;

export function ConsultantsSection() {
  const { link } = useApp();
  const { data, error, reload } = useLive("settings", consultants.get);
  // A sign-in may bring another default model.
  useEffect(() => link.pushed.listen((topic) => topic === "accounts" && reload()), []);
  const save: Save = (change) => consultants.change(change).then(reload);
  const names: Options = data?.consultants.map(({ name, label }) => [name, label]) ?? [];
  return (
    <Section title="Consultants">
      <p class="muted">
        Other models that you or the agent can ask for a second opinion, with the consult command.
        Each gets the question and a read-only copy of your configuration, less its secrets.
      </p>
      <Trouble>{error}</Trouble>
      {data?.consultants.map((one) => (
        <Consultant {...one} save={(change) => save({ ...change, name: one.name })} />
      ))}
      {data && (
        <fieldset aria-label="Mall Cop">
          <strong>Mall Cop</strong>
          <Select
            label="Reviewer"
            options={[["", "The first that is ready"], ...names]}
            value={data.reviewer}
            save={(reviewer) => save({ reviewer })}
          />
          <Checkbox
            label="Review once a day, when Change Desk opens"
            value={data.daily_review}
            save={(daily_review) => save({ daily_review })}
          />
        </fieldset>
      )}
    </Section>
  );
}

function Consultant({ name, label, choice, save, ...offer }: ConsultantInfo & { save: Save }) {
  const efforts: Options = offer.efforts.map((effort) => [effort, effort]);
  return (
    <fieldset aria-label={`Consult ${label}`}>
      <Checkbox
        label={`${label}: send data to ${offer.vendor}`}
        value={choice.enabled}
        save={(enabled) => save({ enabled })}
      />
      {choice.enabled && (
        <div class="steps">
          <AccountCard agent={name} label={label} title="Account" />
          <TextField
            label="Model"
            placeholder={offer.default_model}
            value={choice.model}
            save={(model) => save({ model })}
          />
          <p class="muted">Blank means {offer.default_model}.</p>
          <Select
            label="Reasoning effort"
            options={[["", "The model's own"], ...efforts]}
            value={choice.effort}
            save={(effort) => save({ effort })}
          />
        </div>
      )}
    </fieldset>
  );
}

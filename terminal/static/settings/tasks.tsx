// Where notifications go, how chats and tasks run, and the integration.
import { useState } from "preact/hooks";
import { useLive } from "../panels/live";
import { useApp } from "../panels/mount";
import { settings, type TaskSettingsChange, type TaskSettingsState } from "../panels/operations";
import { Button, Guarded, Trouble } from "../panels/widgets";
import { afterSaves, type Options, Section, Select, TextField } from "./forms";

const EXPIRY_SECONDS = [60, 600, 1800, 3600];

type Props = TaskSettingsState & { save(change: TaskSettingsChange): Promise<void> };

export function TasksSection() {
  const { data, error, reload } = useLive("settings", settings.tasks);
  const save = (change: TaskSettingsChange) => settings.changeTasks(change).then(reload);
  return (
    <Section title="Notifications and tasks">
      <Trouble>{error}</Trouble>
      {data && (
        <div class="steps tasks">
          <Notifications {...data} save={save} />
          <Models {...data} save={save} />
          <Integration {...data} />
        </div>
      )}
    </Section>
  );
}

const nameOf = (phone: string) => phone.replace("mobile_app_", "");

function Notifications({ settings: chosen, phones, problem, save }: Props) {
  const [outcome, setOutcome] = useState("");
  const known = [...new Set([...phones, chosen.phone].filter(Boolean))];
  const options: Options = known.map((phone) => [phone, nameOf(phone)]);
  const expiries = [...new Set([...EXPIRY_SECONDS, chosen.approval_seconds])];
  const test = async () => {
    setOutcome("");
    const phone = await afterSaves(settings.testPhone);
    setOutcome(`Sent to ${phone ? nameOf(phone) : "Home Assistant's notifications"}.`);
  };
  return (
    <>
      <Select
        label="Notify"
        options={[["", "Home Assistant (a link only)"], ...options]}
        value={chosen.phone}
        save={(phone) => save({ phone })}
      />
      <span class="muted">{problem || "An administrator's phone can approve and deny."}</span>
      <Guarded>
        <div class="row">
          <Button onClick={test}>Send a test</Button>
          <span class="muted grow" role="status">
            {outcome}
          </span>
        </div>
      </Guarded>
      <Select
        label="A request expires after"
        options={expiries.map((seconds) => [`${seconds}`, `${+(seconds / 60).toFixed(1)} min`])}
        value={`${chosen.approval_seconds}`}
        save={(seconds) => save({ approval_seconds: Number(seconds) })}
      />
    </>
  );
}

function Models({ settings: chosen, efforts, save }: Props) {
  const labels = useApp().link.state.agents;
  return (
    <>
      {Object.entries(efforts).map(([agent, levels]) => [
        <TextField
          label={`${labels[agent]} model for chats`}
          placeholder="Default"
          value={chosen.agents[agent]?.model ?? ""}
          save={(model) => save({ agent, model })}
        />,
        <Select
          label={`${labels[agent]} effort for chats`}
          options={["", ...levels].map((level) => [level, level || "Default"])}
          value={chosen.agents[agent]?.effort ?? ""}
          save={(effort) => save({ agent, effort })}
        />,
      ])}
      <span class="muted">
        These are for chats and other background tasks. In the terminal, use /model.
      </span>
    </>
  );
}

function Integration({ integration, token }: TaskSettingsState) {
  const [isNew, setNew] = useState(false);
  const verb = integration === "missing" ? "Install" : "Update";
  const install = () => settings.installIntegration().then(() => setNew(true));
  return (
    <Guarded>
      <div class="row">
        <span class="grow">Integration, for replay, automations and Assist</span>
        {integration === "installed" ? (
          <span class="muted">Installed</span>
        ) : (
          <Button aria-label={`${verb} the integration`} onClick={install}>
            {verb}
          </Button>
        )}
      </div>
      {isNew && <p role="status">Restart Home Assistant, then add it under Devices & services.</p>}
      {token && (
        <details>
          <summary>The integration's token</summary>
          <kbd>{token}</kbd>
        </details>
      )}
    </Guarded>
  );
}

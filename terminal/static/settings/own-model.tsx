// Runs Claude Code on a model server of the user's own.
import { useState } from "preact/hooks";
import { useLive } from "../panels/live";
import { useApp } from "../panels/mount";
import { type ModelFinding, type OwnModelState, ownModel } from "../panels/operations";
import { Button, Guarded } from "../panels/widgets";

const MARKS = { ok: "✓", warn: "!", fail: "✗" };

export function OwnModelCard() {
  const { link } = useApp();
  const { data: saved, error } = useLive("accounts", ownModel.get);
  const forget = () =>
    confirm(
      `Stop using your own model? ${link.state.agents.claude} ends what it is doing, and starts a ` +
        "new conversation with Anthropic. An earlier chat goes there too if you continue it.",
    ) && ownModel.forget();
  return (
    <fieldset aria-label="Your own model">
      <div class="row">
        <strong class="grow">Your own model</strong>
        <span class="muted state" role="status">
          {saved && (saved.model ? `Using ${saved.model}` : "Not in use")}
        </span>
      </div>
      <Guarded error={error}>
        {saved && <ServerForm {...saved} />}
        {(saved?.model || error) && <Button onClick={forget}>Stop using it</Button>}
      </Guarded>
    </fieldset>
  );
}

function ServerForm(saved: OwnModelState) {
  const { link } = useApp();
  const [address, setAddress] = useState(saved.address);
  const [key, setKey] = useState<string | null>(null);
  const [model, setModel] = useState(saved.model);
  const [models, setModels] = useState(saved.model ? [saved.model] : []);
  const [findings, setFindings] = useState<ModelFinding[] | "waiting">([]);
  const request = { address, key, model };

  const list = async () => {
    const found = await ownModel.models(request);
    setModels(found);
    if (!found.includes(model)) setModel(found[0] ?? "");
  };
  const report = async (operation: typeof ownModel.test) => {
    setFindings("waiting");
    let found: ModelFinding[] = [];
    try {
      found = await operation(request);
    } finally {
      setFindings(found);
    }
  };
  const use = () => {
    const { label, state } = link.state.agent;
    const isBusy = ["working", "approval", "running"].includes(state);
    if (!isBusy || confirm(`This ends what ${label} is doing now. Go on?`))
      return report(ownModel.use);
  };
  const edit = (set: (value: string) => void) => (event: Event) => {
    set((event.currentTarget as HTMLInputElement).value);
    setFindings([]);
  };
  const keepsKey = saved.has_key && key === null && address === saved.address;
  return (
    <details>
      <summary>{saved.model ? "Change or test" : "Set up"}</summary>
      <div class="steps">
        <p class="muted">
          Claude Code can run on Ollama, llama.cpp, LM Studio or OpenRouter, with no sign-in.
        </p>
        <input
          aria-label="Server address"
          placeholder="Address, such as 192.168.1.20:11434"
          inputMode="url"
          autocapitalize="off"
          spellcheck={false}
          value={address}
          onInput={edit(setAddress)}
        />
        <div class="row">
          <input
            class="grow"
            type="password"
            aria-label="Key"
            placeholder={keepsKey ? "The saved key" : "Key, if it needs one"}
            autocomplete="new-password"
            value={key ?? ""}
            onInput={edit(setKey)}
          />
          <Button primary={!models.length} onClick={list}>
            List models
          </Button>
        </div>
        {models.length > 0 && (
          <>
            <select aria-label="Model" value={model} onChange={edit(setModel)}>
              {models.map((name) => (
                <option value={name}>{name}</option>
              ))}
            </select>
            <div class="row">
              <Button onClick={() => report(ownModel.test)}>Test</Button>
              <Button primary onClick={use}>
                Use this model
              </Button>
            </div>
          </>
        )}
        <div class="findings" aria-live="polite">
          {findings === "waiting" ? (
            <p class="muted">Asking the model. Loading it can take a minute or two…</p>
          ) : (
            findings.map(({ level, text }) => (
              <p>
                <b class={level}>{MARKS[level]}</b> {text}
              </p>
            ))
          )}
        </div>
      </div>
    </details>
  );
}

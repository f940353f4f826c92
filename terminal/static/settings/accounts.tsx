// Signing the agents in and out.
import { useContext, useRef, useState } from "preact/hooks";
import { copy } from "../base/clipboard";
import { useLive } from "../panels/live";
import { useApp } from "../panels/mount";
import { type AccountState, accounts, type SignInSteps } from "../panels/operations";
import { Attempts, Button, Guarded } from "../panels/widgets";
import { EntryForm, Section } from "./forms";
import { OwnModelCard } from "./own-model";

const COPIED_MS = 1500;
const MAX_FILE_BYTES = 100_000;
const INSTRUCTIONS = {
  device: "Open the page and enter this code.",
  code: "Sign in there, then paste the code that it shows.",
  callback:
    "Sign in there. It ends on a localhost page that does not load: paste that page's address.",
};

export function AccountsSection() {
  const agents = Object.entries(useApp().link.state.agents).filter(([name]) => name !== "custom");
  return (
    <Section title="Sign-in">
      {agents.map(([agent, label]) => (
        <AccountCard agent={agent} label={label} />
      ))}
      <OwnModelCard />
    </Section>
  );
}

/** With a `title` it is a consultant's card, for which only the sign-in counts. */
export function AccountCard({
  agent,
  label,
  title,
}: {
  agent: string;
  label: string;
  title?: string;
}) {
  const { data: account, error } = useLive("accounts", () => accounts.get({ agent }));
  const [isInstalling, setInstalling] = useState(false);
  const install = () => {
    setInstalling(true);
    return accounts.install({ agent }).finally(() => setInstalling(false));
  };
  const signOut = () =>
    confirm(`Sign out of ${label}? This ends what it is doing, in the terminal and in chats.`) &&
    accounts.signOut({ agent });
  const provider = !title && account?.provider;
  const settled = provider ? `Uses ${provider}` : (account?.status ?? "Checking…");
  const status = account?.attempt ? "Waiting for you…" : settled;
  const steps = (account: AccountState) => {
    if (account.attempt) return <Steps agent={agent} {...account.attempt} />;
    if (account.installed && !account.signed_in) {
      const methods = <Methods agent={agent} {...account} />;
      if (!provider) return methods;
      return (
        <details>
          <summary>Sign in as well</summary>
          <div class="steps">{methods}</div>
        </details>
      );
    }
    return (
      <div>
        {account.signed_in && <Button onClick={signOut}>Sign out</Button>}
        {!account.installed && <Button onClick={install}>Install</Button>}
      </div>
    );
  };
  return (
    <fieldset aria-label={label}>
      <div class="row">
        <strong class="grow">{title ?? label}</strong>
        <span class="muted state" role="status">
          {isInstalling ? "Installing. This takes a minute or two…" : status}
        </span>
      </div>
      <Guarded error={error || account?.failure}>
        {account && <div class="steps">{steps(account)}</div>}
      </Guarded>
    </fieldset>
  );
}

function Methods({ agent, methods, file }: AccountState & { agent: string }) {
  const attempt = useContext(Attempts);
  const picker = useRef<HTMLInputElement>(null);
  const allowKey = useRef<HTMLInputElement>(null);
  const importFile = async (input: HTMLInputElement) => {
    const text = await input.files?.[0]?.slice(0, MAX_FILE_BYTES).text();
    input.value = "";
    if (text !== undefined)
      await accounts.import({ agent, text, allow_key: allowKey.current?.checked });
  };
  return (
    <>
      {methods[0]?.first && <p class="muted">{methods[0].first}</p>}
      <div class="row">
        {methods.map(({ label, method }, index) => (
          <Button primary={!index} onClick={() => accounts.start({ agent, method })}>
            {label}
          </Button>
        ))}
      </div>
      {file && (
        <details>
          <summary>Other ways</summary>
          <div class="steps">
            {methods.some(({ needs }) => needs === "callback") && <PasteBack agent={agent} />}
            <div>
              <Button onClick={() => picker.current?.click()}>Import {file}</Button>
              <input
                ref={picker}
                type="file"
                hidden
                aria-label={file}
                onChange={({ currentTarget }) => attempt(() => importFile(currentTarget))}
              />
            </div>
            <label class="row">
              <input ref={allowKey} type="checkbox" />
              Even if it holds an API key, billed by use
            </label>
          </div>
        </details>
      )}
    </>
  );
}

function Steps({ agent, method, address, code, qr }: SignInSteps & { agent: string }) {
  return (
    <>
      {method.first && <p class="muted">{method.first}</p>}
      <p>{INSTRUCTIONS[method.needs]}</p>
      {code && (
        <div class="row">
          <code>{code}</code>
          <CopyButton label="Copy code" text={code} />
        </div>
      )}
      <div class="row">
        <a href={address} target="_blank" rel="noreferrer" class="button">
          Open the sign-in page
        </a>
        <CopyButton label="Copy link" text={address} />
        <Button onClick={() => accounts.cancel({ agent })}>Cancel</Button>
      </div>
      {method.needs !== "device" && <PasteBack agent={agent} isCode={method.needs === "code"} />}
      <img src={qr} alt="QR code of the sign-in page" width={code ? 160 : 260} />
    </>
  );
}

const PasteBack = ({ agent, isCode }: { agent: string; isCode?: boolean }) => (
  <EntryForm
    label={isCode ? "Code" : "Address that did not load"}
    action="Finish"
    submit={(text) => accounts.paste({ agent, text })}
  />
);

/** It says so itself, since the panel hides the page's toast. */
function CopyButton({ label, text }: { label: string; text: string }) {
  const [said, setSaid] = useState("");
  const say = (outcome: string) => {
    setSaid(outcome);
    setTimeout(() => setSaid(""), COPIED_MS);
  };
  return <Button onClick={() => copy(text, say)}>{said || label}</Button>;
}

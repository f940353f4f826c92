// Fields that save themselves, each on its own, and say when they could not.
import { useContext, useState } from "preact/hooks";
import { Attempts, type Children, Trouble, useAttempt } from "../panels/widgets";

export type Options = [value: string, text: string][];

interface FieldProps<Value> {
  label: string;
  value: Value;
  /** Resolves once `value` has followed. */
  save(value: Value): unknown;
}

let lastSave: Promise<unknown> = Promise.resolve();

/** Run `work` once the saves that were begun before it have ended. */
export function afterSaves<Result>(work: () => Result | Promise<Result>): Promise<Result> {
  const result = lastSave.then(work);
  lastSave = result.catch(() => {});
  return result;
}

/** Show the user's choice while it is saved, and the stored value otherwise. */
function useField<Value>({ label, value, save }: FieldProps<Value>, keepsRefused = false) {
  const [draft, setDraft] = useState<[Value] | null>(null);
  const [failure, attempt] = useAttempt();
  const commit = async (chosen: Value) => {
    const mine: [Value] = [chosen];
    setDraft(mine);
    const isSaved = await attempt(() => afterSaves(() => save(chosen)));
    if (isSaved || !keepsRefused) setDraft((now) => (now === mine ? null : now));
  };
  const row = (control: Children["children"]) => (
    <>
      <label class="row">
        <span class="grow">{label}</span>
        {control}
      </label>
      <Trouble>{failure && `Not saved. ${failure}`}</Trouble>
    </>
  );
  return { shown: draft ? draft[0] : value, setDraft, commit, row };
}

export function Checkbox(props: FieldProps<boolean>) {
  const { shown, commit, row } = useField(props);
  return row(<input type="checkbox" checked={shown} onChange={() => commit(!shown)} />);
}

export function Select(props: FieldProps<string> & { options: Options }) {
  const { shown, commit, row } = useField(props);
  return row(
    <select value={shown} onChange={({ currentTarget }) => commit(currentTarget.value)}>
      {props.options.map(([value, text]) => (
        <option value={value}>{text}</option>
      ))}
    </select>,
  );
}

export function TextField(props: FieldProps<string> & { placeholder: string }) {
  const { shown, setDraft, commit, row } = useField(props, true);
  return row(
    <input
      value={shown}
      placeholder={props.placeholder}
      autocapitalize="off"
      spellcheck={false}
      onInput={({ currentTarget }) => setDraft([currentTarget.value])}
      onChange={({ currentTarget }) => commit(currentTarget.value.trim())}
    />,
  );
}

/** One field for a code or an address, and its button. */
export function EntryForm(props: { label: string; action: string; submit(text: string): unknown }) {
  const attempt = useContext(Attempts);
  const [text, setText] = useState("");
  const submit = async (event: Event) => {
    event.preventDefault();
    if (await attempt(() => props.submit(text))) setText("");
  };
  return (
    <form class="row" onSubmit={submit}>
      <input
        class="grow"
        aria-label={props.label}
        placeholder={props.label}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        required
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
      />
      <button type="submit">{props.action}</button>
    </form>
  );
}

export const Section = ({ title, children }: Children & { title: string }) => (
  <section aria-label={title}>
    <h3>{title}</h3>
    {children}
  </section>
);

// Input that did not go out. It is shown until it is dismissed, also on the next visit.
import { copy } from "../base/clipboard";
import { button } from "../base/dom";
import { notify } from "../base/notices";
import { load, save } from "../base/storage";

const QUOTE_LENGTH = 4000;

export interface Unsent {
  reason: string;
  text: string;
}

const stored = () => load<Record<string, Unsent>>("unsent", {});

/** Keep it for the next visit under this key; with none, forget that. */
export function keepUnsent(key: string, unsent?: Unsent): void {
  const all = stored();
  if (unsent || key in all) save("unsent", { ...all, [key]: unsent });
}

export function showUnsent(key: string, { reason, text }: Unsent): void {
  keepUnsent(key, { reason, text });
  notify(key, {
    text: reason,
    tone: "warn",
    quote: visible(text.slice(0, QUOTE_LENGTH)) + (text.length > QUOTE_LENGTH ? "…" : ""),
    actions: [button("Copy", () => copy(text.replaceAll("\r", "\n")))],
    onDismiss: () => keepUnsent(key),
  });
}

export function showEarlierUnsent(): void {
  for (const [key, unsent] of Object.entries(stored())) showUnsent(key, unsent);
}

function visible(keys: string): string {
  const names: Record<string, string> = { "\r": "↵\n", "\n": "\n", "\t": "⇥", "\x7f": "⌫" };
  return keys.replace(
    /[\x00-\x1f\x7f]/g,
    (key) => names[key] ?? `^${String.fromCharCode(key.charCodeAt(0) + 64)}`,
  );
}

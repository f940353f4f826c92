// Buttons that do work, and the places where their failures show.
import { type ComponentChildren, createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { isUnreachable, messageOf } from "../base/api";
import { complain } from "../base/notices";
import { useApp } from "./mount";

export type Children = { children?: ComponentChildren };

/** Runs some work, and shows its failure in place of the last one. Resolves to its success. */
export type Attempt = (work: () => unknown) => Promise<boolean>;
/** Outside any provider, a failure shows as the page's notice. */
export const Attempts = createContext<Attempt>((work) => tryTo(work, complain));

async function tryTo(work: () => unknown, onFailure: (error: unknown) => void): Promise<boolean> {
  try {
    await work();
    return true;
  } catch (error) {
    onFailure(error);
    return false;
  }
}

/** Return the last failure's message. One that only says the link was down goes when it is back. */
export function useAttempt(): [failure: string, attempt: Attempt] {
  const { link } = useApp();
  const [error, setError] = useState<unknown>();
  useEffect(() => {
    if (isUnreachable(error)) return link.greeted.listen(() => setError(undefined));
  }, [error]);
  const attempt: Attempt = (work) => {
    setError(undefined);
    return tryTo(work, setError);
  };
  return [error ? messageOf(error) : "", attempt];
}

export function Trouble({ children }: Children) {
  return children ? (
    <p class="trouble" role="alert">
      {children}
    </p>
  ) : null;
}

/** Shows the failures of the buttons in it below them, or else `error`. */
export function Guarded({ error, children }: Children & { error?: string }) {
  const [failure, attempt] = useAttempt();
  return (
    <Attempts.Provider value={attempt}>
      {children}
      <Trouble>{failure || error}</Trouble>
    </Attempts.Provider>
  );
}

interface ButtonProps extends Children {
  onClick(): unknown;
  primary?: boolean;
  class?: string;
  "aria-label"?: string;
}

/** A button that cannot be pressed again while it works. */
export function Button({ onClick, primary, ...attributes }: ButtonProps) {
  const attempt = useContext(Attempts);
  const [isBusy, setBusy] = useState(false);
  const run = async () => {
    if (isBusy) return;
    setBusy(true);
    await attempt(onClick);
    setBusy(false);
  };
  const className = primary ? "primary" : undefined;
  return (
    <button type="button" class={className} aria-busy={isBusy} onClick={run} {...attributes} />
  );
}

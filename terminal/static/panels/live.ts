// Keeps what a panel shows current: it is fetched again when the server pushes its topic.
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { isUnreachable, messageOf } from "../base/api";
import type { Link } from "../link/link";
import type { Topic } from "../link/protocol";
import { useApp } from "./mount";

const RETRY_MS = 3000;
const PAUSE_MS = 100;
const subscriptions = new Set<{ topic: Topic }>();

export interface Live<Data> {
  data?: Data;
  /** Why the last fetch failed. */
  error: string;
  /** Resolves once a fetch that began after the call has ended. */
  reload(): Promise<void>;
}

/** Fetch now, whenever `topic` changes on the server, and whenever `key` changes. */
export function useLive<Data>(
  topic: Topic | null,
  fetch: () => Promise<Data>,
  key?: unknown,
): Live<Data> {
  const { link } = useApp();
  const [state, setState] = useState<Omit<Live<Data>, "reload">>({ error: "" });
  const current = useRef<typeof fetch | null>(null);
  const retry = useRef(0);
  current.current = fetch;
  const reload: () => Promise<void> = useMemo(
    () =>
      oneAtATime(async () => {
        clearTimeout(retry.current);
        try {
          if (current.current) setState({ data: await current.current(), error: "" });
        } catch (error) {
          setState(({ data }) => ({ data, error: messageOf(error) }));
          if (isUnreachable(error)) retry.current = setTimeout(reload, RETRY_MS);
        }
      }),
    [],
  );
  useEffect(() => {
    const stop = topic && subscribe(link, topic, reload);
    return () => {
      current.current = null;
      stop?.();
    };
  }, []);
  useEffect(() => void reload(), [key]);
  return { ...state, reload };
}

/** Return the session's state, and draw again when it changes. */
export function useSession() {
  const { link } = useApp();
  const [state, setState] = useState(link.state);
  useLayoutEffect(() => link.changed.listen(() => setState(link.state)), []);
  return state;
}

/** A hidden page subscribes to nothing, so that the server watches only while someone looks. */
function subscribe(link: Link, topic: Topic, onChange: () => void): () => void {
  const subscription = { topic };
  const tell = () => {
    const topics = document.hidden ? [] : [...subscriptions].map(({ topic }) => topic);
    link.send({ type: "subscribe", topics });
  };
  const stops = [link.greeted.listen(tell), link.pushed.listen((it) => it === topic && onChange())];
  document.addEventListener("visibilitychange", tell);
  subscriptions.add(subscription);
  tell();
  return () => {
    for (const stop of stops) stop();
    document.removeEventListener("visibilitychange", tell);
    subscriptions.delete(subscription);
    tell();
  };
}

/** All calls that come while `work` runs share one more run. */
function oneAtATime(work: () => Promise<void>): () => Promise<void> {
  let idle: Promise<unknown> = Promise.resolve();
  let next: Promise<void> | undefined;
  return () => {
    if (!next) {
      next = idle.then(() => {
        next = undefined;
        return work();
      });
      idle = next.then(() => new Promise((resolve) => setTimeout(resolve, PAUSE_MS)));
    }
    return next;
  };
}

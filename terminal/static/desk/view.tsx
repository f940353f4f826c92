// Change Desk's content: news at the top, the verdict, then the changes or the house's health.

import { useEffect, useRef, useState } from "preact/hooks";
import type { App } from "../app";
import { Unreachable } from "../base/api";
import { randomId } from "../base/dom";
import { icon } from "../base/icons";
import { newMessage } from "../link/messages";
import type { Receipt } from "../link/protocol";
import { useLive } from "../panels/live";
import { useApp } from "../panels/mount";
import { desk } from "../panels/operations";
import { Attempts, useAttempt } from "../panels/widgets";
import { Health, needsAttention } from "./health";
import { useMallCop } from "./mall-cop";
import { DeskContext, type News } from "./parts";
import { Turns } from "./turns";
import { undo } from "./undo";
import { VerdictCard } from "./verdict";

const PAGE = 30;
const MAX_ENTRIES = 2000;

/** An entry that another panel wants shown, and perhaps undone. */
export interface WantedEntry {
  id: number;
  undo: boolean;
}

/** `makeWay` is called when the user's next step is in the terminal. */
export function DeskView({ wanted, makeWay }: { wanted?: WantedEntry; makeWay(): void }) {
  const app = useApp();
  const [limit, setLimit] = useState(PAGE);
  const { data, error, reload } = useLive("desk", () => desk.state({ limit }), limit);
  const [news, tell] = useState<News | undefined>(undefined);
  const [failure, attempt] = useAttempt();
  const [page, setPage] = useState<"changes" | "health">("changes");
  const sawHealth = useRef(false);
  sawHealth.current ||= page === "health";
  const mallCop = useMallCop();
  const changes = data?.changes;
  const showMore = (count: number) => setLimit(Math.min(MAX_ENTRIES, count));

  useEffect(() => {
    setPage("changes");
    if (wanted?.undo) attempt(async () => tell(await undo({ id: wanted.id })));
  }, [wanted]);
  useEffect(() => {
    const behind = wanted && changes?.older ? (changes.entries.at(-1)?.id ?? 0) - wanted.id : 0;
    if (changes && behind > 0) showMore(changes.entries.length + behind);
  }, [wanted, changes]);

  const shared = { tell, askAgent: (text: string) => askAgent(app, text, makeWay) };
  const urgent = data?.monitor?.findings.filter(needsAttention).length;
  const tabs = { changes: "Changes", health: urgent ? `Health (${urgent})` : "Health" };
  return (
    <DeskContext.Provider value={shared}>
      <Attempts.Provider value={attempt}>
        {error && <p class="card warn">{data ? `This may be out of date. ${error}` : error}</p>}
        {changes?.notice && <p class="card warn">{changes.notice}</p>}
        <div class="news stack" role="status">
          {failure && <NewsCard tone="bad" content={failure} dismiss={() => attempt(() => {})} />}
          {news && <NewsCard {...news} dismiss={() => tell(undefined)} />}
        </div>
        {changes?.can_check && <VerdictCard changes={changes} refresh={reload} />}
        <div class="pages">
          {(["changes", "health"] as const).map((name) => (
            <button type="button" aria-pressed={page === name} onClick={() => setPage(name)}>
              {tabs[name]}
            </button>
          ))}
        </div>
        <div class="stack" hidden={page !== "changes"}>
          {changes ? (
            <Turns
              changes={changes}
              wanted={wanted?.undo ? undefined : wanted}
              showOlder={() => showMore(limit + PAGE)}
            />
          ) : (
            <p role="status">{data?.problem ?? "Loading…"}</p>
          )}
        </div>
        <div class="stack" hidden={page !== "health"}>
          {sawHealth.current && data && <Health observation={data.monitor}>{mallCop}</Health>}
        </div>
      </Attempts.Provider>
    </DeskContext.Provider>
  );
}

function NewsCard({ tone, content, dismiss }: News & { dismiss(): void }) {
  const card = useRef<HTMLElement>(null);
  useEffect(() => card.current?.scrollIntoView({ block: "nearest" }), [content]);
  return (
    <section ref={card} class={`card dismissable ${tone}`}>
      <div class="grow stack">{content}</div>
      <button
        type="button"
        class="icon"
        aria-label="Dismiss"
        onClick={dismiss}
        ref={(button) => button?.replaceChildren(icon("close"))}
      />
    </section>
  );
}

async function askAgent({ link, bar }: App, text: string, makeWay: () => void): Promise<void> {
  link.show("agent");
  if (bar.isShown) {
    makeWay();
    return bar.insert(text);
  }
  const id = randomId();
  const { outcome, reason } = await new Promise<Receipt>((resolve, reject) => {
    if (!link.send(newMessage({ id, text, submit: false, quoted: true }))) {
      return reject(new Unreachable());
    }
    const stops = [
      link.receipt.listen((receipt) => receipt.id === id && settle(() => resolve(receipt))),
      link.greeted.listen(() => settle(() => reject(new Unreachable()))),
    ];
    const settle = (end: () => void) => {
      for (const stop of stops) stop();
      end();
    };
  });
  if (outcome !== "delivered") throw new Error(reason);
  makeWay();
  bar.focus();
}

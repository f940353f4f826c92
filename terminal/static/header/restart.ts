// Says so when the session has started anew, as it does with the add-on, and what that cost.
import { notify } from "../base/notices";
import { load, save } from "../base/storage";
import type { Link } from "../link/link";

export function watchSession(link: Link): void {
  let known = "";
  link.changed.listen(() => {
    const { session, lost, agent } = link.state;
    if (session === known) return;
    // A later visit hears of it only if something was cut short.
    const isNews = known || (lost && load("session", session) !== session);
    known = session;
    save("session", session);
    if (!isNews) return;
    const draft = `Text that stood unsent in ${agent.label}'s prompt is gone.`;
    const text = ["Agent Terminal was restarted.", lost, draft].filter(Boolean).join(" ");
    notify("restarted", { text, tone: "warn" });
  });
}

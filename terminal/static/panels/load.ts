// Loads each panel when it is first opened. This is the only part of them in the first load.
import type { App } from "../app";
import { loadModule, messageOf } from "../base/api";
import { notify } from "../base/notices";

const loadChats = () => import("../chats/panel");
const LOADERS = {
  Chats: loadChats,
  "Change Desk": () => import("../desk/panel"),
  Transcript: () => import("../transcript/panel"),
  Settings: () => import("../settings/panel"),
};
export const PANELS = Object.keys(LOADERS) as (keyof typeof LOADERS)[];

export const showPanel = (app: App, title: keyof typeof LOADERS) =>
  report(app, async () =>
    (await loadModule<{ open(app: App): unknown }>(LOADERS[title]())).open(app),
  );

export const showDesktop = (app: App) =>
  report(app, async () => (await loadModule(import("../desktop/panel"))).open(app));

export const withChats = (
  app: App,
  use: (chats: Awaited<ReturnType<typeof loadChats>>) => unknown,
) => report(app, async () => use(await loadModule(loadChats())));

/** Keep the line about the latest change current. Its code loads with the first change. */
export function followChanges(app: App): void {
  let shown = "";
  app.link.changed.listen(async () => {
    if (shown === app.link.state.changes) return;
    shown = app.link.state.changes;
    try {
      await (await loadModule(import("../desk/status-line"))).refresh(app);
    } catch {
      shown = ""; // the link is down, and its return is a change too
    }
  });
}

/** Show a failure until the link is back, or until the next try. */
async function report({ link }: App, work: () => Promise<unknown>): Promise<void> {
  notify("panel");
  await work().catch((error) => {
    notify("panel", { text: messageOf(error), tone: "bad" });
    const stop = link.greeted.listen(() => {
      stop();
      notify("panel");
    });
  });
}

// The toolbar and its menu. Panels load when they are first opened.
import type { App } from "../app";
import { addStyles, byId } from "../base/dom";
import { iconButton } from "../base/icons";
import { prefer, preferences, preferencesChanged } from "../base/preferences";
import { lastView } from "../base/storage";
import { PANELS, showDesktop, showPanel } from "../panels/load";
import { watchAgent } from "./agent";
import css from "./header.css";
import { addMenu, type Entry } from "./menu";
import { watchSession } from "./restart";
import { addSidebarButton } from "./sidebar";
import { showTabs } from "./tabs";

export function buildHeader(app: App): void {
  const { link, bar, tray, history, result } = app;
  addStyles(css);
  addSidebarButton();
  watchSession(link);
  const openDesktop = () => showDesktop(app);
  showTabs(link, () => bar.focus(), openDesktop);
  if (link.state.desktop && lastView("desktop")) openDesktop();
  const openSettings = () => showPanel(app, "Settings");
  watchAgent(link, () => bar.focus(), openSettings);

  const toggleBar = () => {
    prefer({ bar: !preferences.bar });
    (preferences.bar ? bar.field : app.term).focus();
  };
  const toggle = iconButton("keyboard", "Command bar", toggleBar);
  const tools = [
    iconButton("search", "Search history", () => history.search()),
    iconButton("paste", "Paste", app.paste),
    iconButton("attach", "Attach a picture or file", () => tray.pick()),
    toggle,
    iconButton("changes", "Change Desk", () => showPanel(app, "Change Desk")),
  ];
  for (const tool of tools) tool.classList.add("wide");
  byId("tools").append(...tools);

  const reflect = () => {
    toggle.ariaPressed = `${preferences.bar}`;
    for (const inBarToo of tools.slice(1, 3)) inBarToo.hidden = preferences.bar;
    byId("reader").hidden = preferences.screenReader;
  };
  preferencesChanged.listen(reflect);
  reflect();
  byId("reader").addEventListener("click", () => {
    prefer({ screenReader: true });
    app.term.focus();
  });

  addMenu(() => [
    [
      ["Search history", () => history.search()],
      ["Paste", app.paste],
      ["Attach a picture or file", () => tray.pick()],
      [preferences.bar ? "Hide the command bar" : "Show the command bar", toggleBar],
      ...(result.latest ? [["Show the last command", () => result.showLatest()] as Entry] : []),
    ],
    launchEntries(app),
    PANELS.map((title) => [title, () => showPanel(app, title)]),
  ]);
}

function launchEntries({ link, bar }: App): Entry[] {
  const { agent, agents } = link.state;
  const launch = (name: string, resume: boolean) => () => {
    const busy = ["working", "approval", "running"].includes(link.state.agent.state);
    if (busy && !confirm(`This ends what ${agent.label} is doing now. Go on?`)) return;
    link.ask({ type: "launch", agent: name, resume });
    link.show("agent");
    bar.focus();
  };
  return Object.entries(agents).map(([name, label]) => [
    name === agent.name ? `Restart ${label}` : `Switch to ${label}`,
    launch(name, true),
  ]);
}

// The windows, and the one word that says how things stand.
import { button, byId, el, fill } from "../base/dom";
import { iconButton } from "../base/icons";
import { rememberView } from "../base/storage";
import { commandName } from "../dispatch/result";
import type { Link } from "../link/link";
import type { AgentState } from "../link/protocol";

const STATES: Record<AgentState, string> = {
  starting: "Starting",
  setup: "Needs setup",
  stalled: "Not responding",
  idle: "Idle",
  working: "Working",
  approval: "Waiting for approval",
  question: "Waiting for you",
  running: "Running",
  exited: "Stopped",
  missing: "Not installed",
};

export function showTabs(link: Link, afterSwitch: () => void, showDesktop: () => void): void {
  let drawn = "";
  const show = (view: string) => () => {
    link.show(view);
    afterSwitch();
  };
  const tab = (label: string, view: string, id?: string, closable = false) => {
    const current = id === link.state.view;
    const close = () => link.ask({ type: "close", view, force: false });
    return el(
      "div",
      { class: current ? "tab current" : "tab" },
      button(label, show(view), current ? { "aria-current": "true" } : {}),
      current && closable && iconButton("close", `Close ${label}`, close),
    );
  };

  link.busy.listen(({ view, program }) => {
    if (confirm(`${program} is still running there, and what it has not saved is lost. Close it?`))
      link.ask({ type: "close", view, force: true });
  });
  link.changed.listen(() => {
    showStatus(link);
    const { windows, view } = link.state;
    const shells = windows.filter(({ role }) => role === "shell");
    const commands = windows.filter(
      (w) => w.role === "dispatch" && (w.exit_code === null || w.id === view),
    );
    const identity = JSON.stringify([
      link.state.session,
      view,
      [...shells, ...commands].map(({ id }) => id),
    ]);
    if (identity === drawn) return;
    drawn = identity;
    fill(
      byId("tabs"),
      tab("Agent", "agent", windows.find(({ role }) => role === "agent")?.id),
      !shells.length && tab("Shell", "shell"),
      ...shells.map(({ id }, index) =>
        tab(index ? `Shell ${index + 1}` : "Shell", id, id, index > 0),
      ),
      link.state.desktop && el("div", { class: "tab" }, button("Desktop", showDesktop)),
      ...commands.map((window) => tab(commandName(window), window.id, window.id, true)),
      link.window?.role === "shell" && iconButton("add", "New shell", show("new-shell")),
    );
    byId("tabs").querySelector(".current")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    rememberView(link.view);
    // The address loses the token, and gets a reload its first screen.
    history.replaceState(
      null,
      "",
      link.view === "agent" ? location.pathname : `?view=${link.view}`,
    );
  });
}

function showStatus(link: Link): void {
  const { label, state } = link.state.agent;
  const status = byId("status");
  const offline = link.everConnected ? "Reconnecting…" : "Connecting…";
  const shown = link.connected ? state : "offline";
  if (status.dataset.state === shown && status.title.endsWith(link.connected ? label : offline))
    return;
  status.dataset.state = shown;
  status.title = link.connected ? `Connected to ${label}` : offline;
  if (link.connected)
    fill(status, el("span", { class: "wide" }, `Connected · ${label} · `), STATES[state]);
  else fill(status, offline);
  document.title =
    link.connected && state === "approval" ? "Approval needed · Agent Terminal" : "Agent Terminal";
}

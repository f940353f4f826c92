// Inlined in the first response: opens the socket and shows the screen before xterm.js has loaded.
import { render } from "./base/ansi";
import { byId, randomId } from "./base/dom";
import { applyGeometry } from "./base/geometry";
import { preferences } from "./base/preferences";
import { recolour, themeFor } from "./base/recolour";
import { lastView } from "./base/storage";
import { applyTheme } from "./base/theme";
import { fullHeight, tellPanel } from "./base/title-bar";
import { dial, type FirstData } from "./link/dial";

const first: FirstData = JSON.parse(byId("first").textContent);
applyTheme();
byId("bar").hidden = !preferences.bar;
const height = fullHeight();
if (height > innerHeight) tellPanel("subscribe-properties", { kioskMode: true });
const { cols, rows } = applyGeometry(height);
const view = (!location.search.includes("view=") && lastView()) || first.view;
if (view !== first.view && view !== first.state.view)
  Object.assign(first, { view, screen: "", state: { ...first.state, view } });
const greeting = { page: randomId(), cols, rows, view };
const socket = dial(greeting, first.socketKey);
const early: MessageEvent[] = [];
socket.onmessage = (message) => early.push(message);
// The screen looks live before it is, so keys are kept until the terminal can take them.
const keys: string[] = [];
const NAMED_KEYS: Record<string, string> = { Enter: "\r", Backspace: "\x7f" };
window.onkeydown = ({ key, target, ctrlKey, metaKey }) => {
  if (target !== document.body || ctrlKey || metaKey) return;
  keys.push(key.length === 1 ? key : (NAMED_KEYS[key] ?? ""));
};
byId("bar").onsubmit = () => false;
window.boot = { ...first, greeting, socket, early, keys };

const lines = recolour(first.screen, themeFor(first)).trimEnd().split("\n");
byId("snapshot").append(...render(lines.slice(-rows).join("\n")));

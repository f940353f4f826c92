// Puts the page together.
import { showCard } from "./approval/card";
import { Bar } from "./bar/bar";
import { addKeys } from "./bar/keys";
import { readClipboard } from "./base/clipboard";
import { addStyles, byId, keepFocus } from "./base/dom";
import { applyGeometry } from "./base/geometry";
import { fullHeight } from "./base/title-bar";
import widgets from "./base/widgets.css";
import { addCommandField } from "./dispatch/field";
import { DispatchResult } from "./dispatch/result";
import { buildHeader } from "./header/header";
import { followGestures } from "./history/gestures";
import { Scrollback } from "./history/scrollback";
import { fillCache } from "./link/cache";
import { Link } from "./link/link";
import { Outbox } from "./link/outbox";
import { followChanges } from "./panels/load";
import { Input } from "./screen/input";
import { Layout } from "./screen/layout";
import { predictEcho } from "./screen/prediction";
import { openTerminal } from "./screen/terminal";
import { takePastesAndDrops } from "./uploads/intake";
import { Tray } from "./uploads/tray";

addStyles(widgets);
const link = new Link(window.boot);
const outbox = new Outbox(link);
const geometry = applyGeometry(fullHeight());
const term = openTerminal(link, geometry);
const layout = new Layout(term, link, geometry);
const input = new Input(term, link, outbox);
const history = new Scrollback(term, link, outbox, layout);
const tray = new Tray(link, outbox);
const result = new DispatchResult(link, input, () => bar.focus());
const bar: Bar = new Bar(term, link, input, tray, result);

function paste(): void {
  const pasteText = (text: string) => {
    if (bar.isShown) return bar.insert(text);
    term.focus();
    input.paste(text);
  };
  readClipboard(pasteText, (files) => tray.add(files));
}

addCommandField(link, input, () => term.focus());
predictEcho(term, link, outbox, input, layout);
followGestures(term, history, input, layout);
takePastesAndDrops(input, tray);
addKeys(term, input, bar, history, paste);
const app = { term, link, bar, tray, result, history, paste };
buildHeader(app);
showCard(app);
followChanges(app);
for (const id of ["header", "notices", "stage"]) keepFocus(byId(id));
bar.draft.confirmed.listen(() => history.close());

// After an update, the old page must not talk to the new server.
link.greeted.listen(({ build }) => {
  if (build !== window.boot.build && outbox.empty) location.reload();
});

Object.assign(window, { term });
bar.focus();
window.onkeydown = null;
input.typeAhead(window.boot.keys.join(""));
fillCache(link);
link.start();

// Puts a Preact view into a panel.
import { type ComponentChildren, createContext, render } from "preact";
import { useContext, useLayoutEffect, useState } from "preact/hooks";
import type { App } from "../app";
import { addStyles } from "../base/dom";
import { buildPanel, type Panel } from "../base/panel";
import css from "./panels.css";

addStyles(css);

const Surroundings = createContext({} as { app: App; panel: Panel });

export const useApp = () => useContext(Surroundings).app;
export const usePanel = () => useContext(Surroundings).panel;

export interface ViewPanel extends Panel {
  draw(view: ComponentChildren): void;
}

/** Build a panel that is not yet shown. Closing it unmounts its view. */
export function mountPanel(app: App, title: string, className: string): ViewPanel {
  const panel = buildPanel(title);
  const value = { app, panel };
  panel.dialog.classList.add(className);
  panel.dialog.addEventListener("close", () => render(null, panel.body));
  const draw = (view: ComponentChildren) =>
    render(
      <Surroundings.Provider value={value}>
        <OfflineNote />
        {view}
      </Surroundings.Provider>,
      panel.body,
    );
  return { ...panel, draw };
}

/** A panel may cover the header, which says the same. */
function OfflineNote() {
  const { link } = useApp();
  const [isConnected, setConnected] = useState(link.connected);
  useLayoutEffect(() => link.changed.listen(() => setConnected(link.connected)), []);
  return (
    <p class="offline" role="status" hidden={isConnected}>
      Not connected. This may be out of date.
    </p>
  );
}

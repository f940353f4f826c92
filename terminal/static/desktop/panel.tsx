// Claude Desktop's screen. It is experimental, and untried with the real app.
import RFB from "@novnc/novnc";
import { useEffect, useRef, useState } from "preact/hooks";
import type { App } from "../app";
import { copy, readClipboard } from "../base/clipboard";
import { addStyles } from "../base/dom";
import { rememberView } from "../base/storage";
import { openSocket } from "../link/dial";
import { useLive } from "../panels/live";
import { mountPanel } from "../panels/mount";
import { desktop } from "../panels/operations";
import { Button, Guarded, Trouble } from "../panels/widgets";
import css from "./desktop.css";
import { paste, typeInto } from "./keyboard";

const RETRY_MS = 2000;
const FIT_MS = 3000;

addStyles(css);

export async function open(app: App): Promise<void> {
  await desktop.start();
  if (document.querySelector(".desktop")) return; // a second tap
  const panel = mountPanel(app, "Claude Desktop", "desktop");
  rememberView("open", "desktop");
  panel.dialog.addEventListener("close", () => rememberView("", "desktop"));
  panel.dialog.showModal();
  panel.draw(<Desktop />);
}

function Desktop() {
  const { data: state, error } = useLive("desktop", desktop.get);
  if (state?.phase === "running") return <Screen />;
  return (
    <div class="waiting">
      <p class="muted">Experimental, and untried with the real app.</p>
      <Guarded error={error}>
        {state?.phase === "starting" && (
          <>
            <p role="status">{state.text}…</p>
            <progress aria-label={state.text} max={100} value={state.percent} />
            <p class="muted">This can take some minutes. It goes on if you close the page.</p>
          </>
        )}
        {state?.phase === "stopped" && (
          <>
            <Trouble>{state.text}</Trouble>
            <Button primary onClick={desktop.start}>
              Start
            </Button>
          </>
        )}
      </Guarded>
    </div>
  );
}

function Screen() {
  const [place, field] = [useRef<HTMLDivElement>(null), useRef<HTMLTextAreaElement>(null)];
  const [attempt, setAttempt] = useState(0);
  const [screen, setScreen] = useState<RFB>();
  const focus = () => field.current?.focus();
  useEffect(() => {
    if (!place.current || !field.current) return;
    const socket = openSocket("desktop", window.boot.socketKey);
    const made = new RFB(place.current, socket);
    Object.assign(made, { scaleViewport: true, focusOnClick: false, background: "none" });
    const ended = new AbortController();
    const on = (name: string, listener: (event: Event) => void) =>
      made.addEventListener(name, listener, ended);
    // Only for a moment: at a fractional size noVNC asks for ever, and undoes other viewers' sizes.
    let fitting = 0;
    const fit = () => {
      clearTimeout(fitting);
      made.resizeSession = true;
      fitting = setTimeout(() => Object.assign(made, { resizeSession: false }), FIT_MS);
    };
    const resizes = new ResizeObserver(fit);
    resizes.observe(place.current);
    place.current.onpointerdown = fit;
    on("connect", () => {
      setScreen(made);
      fit();
    });
    on(
      "clipboard",
      (event) => document.hasFocus() && copy((event as CustomEvent).detail.text, focus),
    );
    on("disconnect", () => {
      setScreen(undefined);
      setTimeout(() => setAttempt(attempt + 1), RETRY_MS);
    });
    typeInto(made, field.current, ended.signal);
    if (matchMedia("(pointer: fine)").matches) focus();
    return () => {
      ended.abort();
      resizes.disconnect();
      socket.close();
    };
  }, [attempt]);
  const pasteText = () =>
    screen &&
    readClipboard(
      (text) => paste(screen, text),
      () => {},
    );
  return (
    <Guarded>
      <div class="row">
        <span class="muted grow" role="status">
          {screen ? "Experimental, untried with the real app" : "Connecting…"}
        </span>
        <Button onClick={focus}>Keyboard</Button>
        <Button onClick={pasteText}>Paste</Button>
        <Button onClick={desktop.stop}>Quit</Button>
      </div>
      <textarea
        ref={field}
        aria-label="Type into the desktop"
        autocapitalize="off"
        autocomplete="off"
        spellcheck={false}
      />
      <div
        ref={place}
        class="screen"
        onPointerUp={(event) => event.pointerType === "mouse" && focus()}
      />
    </Guarded>
  );
}

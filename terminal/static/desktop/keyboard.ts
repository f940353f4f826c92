// Types into the desktop through a real field. noVNC's own keyboard hears only keys, and so misses
// accents, a phone's keyboard and pastes.
import type RFB from "@novnc/novnc";

// X11's keysyms.
const [SHIFT, CONTROL, ALT, ENTER] = [0xffe1, 0xffe3, 0xffe9, 0xff0d];
const NAMED: Record<string, number> = {
  Backspace: 0xff08,
  Tab: 0xff09,
  Enter: ENTER,
  Escape: 0xff1b,
  Home: 0xff50,
  ArrowLeft: 0xff51,
  ArrowUp: 0xff52,
  ArrowRight: 0xff53,
  ArrowDown: 0xff54,
  PageUp: 0xff55,
  PageDown: 0xff56,
  End: 0xff57,
  Delete: 0xffff,
};

/** That of an ASCII character is its code. */
const keysymOf = (character: string) => (character === "\n" ? ENTER : character.charCodeAt(0));

function press(screen: RFB, keysym: number, ...held: (number | false)[]): void {
  for (const key of held) if (key) screen.sendKey(key, null, true);
  screen.sendKey(keysym, null);
  for (const key of held) if (key) screen.sendKey(key, null, false);
}

/** Beyond ASCII it uses GTK's entry by number: Chromium misses the keys that TigerVNC adds. */
function type(screen: RFB, character: string): void {
  const point = character.codePointAt(0) ?? 0;
  if (point >= 0x80) press(screen, keysymOf("U"), CONTROL, SHIFT);
  for (const key of point < 0x80 ? character : `${point.toString(16)} `)
    press(screen, keysymOf(key));
}

export function paste(screen: RFB, text: string): void {
  if (!text) return;
  screen.clipboardPasteFrom(text);
  press(screen, keysymOf("v"), CONTROL);
}

export function typeInto(screen: RFB, field: HTMLTextAreaElement, signal: AbortSignal): void {
  const flush = () => {
    for (const character of field.value) type(screen, character);
    field.value = "";
  };
  field.oninput = (event) => (event as InputEvent).isComposing || flush();
  field.addEventListener("compositionend", flush, { signal });
  field.onkeydown = (event) => {
    const { key, shiftKey, altKey } = event;
    const control = event.ctrlKey || event.metaKey;
    // With Alt it is AltGr, which types a character. Ctrl-V leads to `paste`.
    const isShortcut = control && !altKey && /^(?!v)[ -~]$/i.test(key);
    const keysym = NAMED[key] ?? (isShortcut && keysymOf(key));
    if (!keysym || event.isComposing) return;
    event.preventDefault();
    press(screen, keysym, control && CONTROL, shiftKey && SHIFT, altKey && ALT);
  };
  field.onpaste = (event) => {
    event.preventDefault();
    paste(screen, event.clipboardData?.getData("text/plain") ?? "");
  };
}

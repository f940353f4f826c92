// The part of noVNC that we use. It comes without types.
declare module "@novnc/novnc" {
  export default class RFB extends EventTarget {
    constructor(target: HTMLElement, socket: WebSocket);
    background: string;
    focusOnClick: boolean;
    resizeSession: boolean;
    scaleViewport: boolean;
    clipboardPasteFrom(text: string): void;
    /** Without `down`, it presses and releases. */
    sendKey(keysym: number, code: null, down?: boolean): void;
  }
}

import { address } from "../base/api";
import type { Greeting, State } from "./protocol";

/** What the first response holds. */
export interface FirstData {
  build: string;
  view: string;
  state: State;
  screen: string;
  /** Shows the server that a socket is ours, whatever a proxy does to the Host header. */
  socketKey: string;
}

/** What the inline script leaves for the main one. */
export interface Boot extends FirstData {
  greeting: Greeting;
  socket: WebSocket;
  early: MessageEvent[];
  keys: string[];
}

declare global {
  interface Window {
    boot: Boot;
  }
}

export const dial = (greeting: Greeting, key: string) => openSocket("socket", key, greeting);

export function openSocket(path: string, key: string, query?: Greeting): WebSocket {
  const url = address(path, { ...query });
  url.protocol = url.protocol.replace("http", "ws");
  const socket = new WebSocket(url, key);
  socket.binaryType = "arraybuffer";
  return socket;
}

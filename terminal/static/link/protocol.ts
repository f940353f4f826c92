// The twin of terminal/protocol.py, which explains each message.

export const Opcode = { keys: 0, paste: 1, report: 2, drawn: 3 } as const;
export const HEADER_BYTES = 5;
export const MAX_PAYLOAD_BYTES = (4 << 20) - HEADER_BYTES;
export const ECHO_WAIT_MS = 50;

export interface Send {
  type: "send";
  id: string;
  view: string;
  text: string;
  files: string[];
  submit: boolean;
}

export type Request =
  | { type: "resize"; cols: number; rows: number }
  | { type: "claim" | "ping" }
  | { type: "show" | "close"; view: string }
  | { type: "launch"; agent: string; resume: boolean }
  | { type: "answer"; dialog: string; approve: boolean }
  | { type: "seen"; visible: boolean }
  | Send;

export type AgentState =
  | "starting"
  | "setup"
  | "stalled"
  | "idle"
  | "working"
  | "approval"
  | "question"
  | "running"
  | "exited"
  | "missing";

export interface Agent {
  name: string;
  label: string;
  launch: string;
  state: AgentState;
  detail: string;
  dialog: { id: string; text: string } | null;
}

export interface TmuxWindow {
  id: string;
  role: "agent" | "shell" | "dispatch";
  cols: number;
  rows: number;
  dispatch: string;
  command: string;
  exit_code: number | null;
  seconds: number | null;
}

export interface State {
  type: "state";
  agent: Agent;
  agents: Record<string, string>;
  windows: TmuxWindow[];
  view: string;
  problem: string;
  task_request: string;
}

export interface Hello {
  type: "hello";
  settled: number;
  written: number;
  build: string;
  state: State;
}

export interface Receipt {
  type: "receipt";
  id: string;
  outcome: "delivered" | "dispatched" | "held" | "failed";
  reason: string;
}

export type ServerMessage =
  | Hello
  | State
  | Receipt
  | { type: "settled"; number: number }
  | { type: "beat" }
  | { type: "problem"; message: string };

export function frame(opcode: number, number: number, payload = new Uint8Array()) {
  const bytes = new Uint8Array(HEADER_BYTES + payload.length);
  bytes[0] = opcode;
  new DataView(bytes.buffer).setUint32(1, number);
  bytes.set(payload, HEADER_BYTES);
  return bytes;
}

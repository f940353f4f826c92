// Generated from terminal/protocol.py by script/generate_types.py. Do not edit.

export const Opcode = { keys: 0, paste: 1, report: 2, drawn: 3 } as const;
export const HEADER_BYTES = 5;
export const MAX_PAYLOAD_BYTES = 4194299;
export const ECHO_WAIT_MS = 50;

export type AgentState = "approval" | "exited" | "idle" | "missing" | "question" | "running" | "setup" | "stalled" | "starting" | "working";

export type Topic = "accounts" | "desk" | "desktop" | "mall-cop" | "settings" | "tasks";

/** @see terminal/protocol.py Resize */
export interface Resize {
  type: "resize";
  cols: number;
  rows: number;
}

/** Size the window for this viewer, as typing does. @see terminal/protocol.py Claim */
export interface Claim {
  type: "claim";
}

/** @see terminal/protocol.py Show */
export interface Show {
  type: "show";
  view: string;
}

/** Ask for the whole screen again. @see terminal/protocol.py Repaint */
export interface Repaint {
  type: "repaint";
}

/** Close a window. If a program runs in it, that takes `force`; the answer is `Busy`. @see terminal/protocol.py Close */
export interface Close {
  type: "close";
  view: string;
  force: boolean;
}

/** Start the agent anew, ending the one that runs. An agent that is missing is installed. @see terminal/protocol.py Launch */
export interface Launch {
  type: "launch";
  agent: string;
  resume: boolean;
}

/** Put files and text into a prompt. Safe to repeat; answered by a `Receipt`. @see terminal/protocol.py Send */
export interface Send {
  type: "send";
  id: string;
  view: string;
  text: string;
  files: string[];
  submit: boolean;
  quoted: boolean;
}

/** Take back a `Send`, unless it has arrived. The `Receipt` says which. @see terminal/protocol.py Withdraw */
export interface Withdraw {
  type: "withdraw";
  id: string;
}

/** Approve or deny a dialog, if it is still the one that shows. @see terminal/protocol.py Answer */
export interface Answer {
  type: "answer";
  dialog: string;
  approve: boolean;
}

/** Pick a choice of a question or a menu, if it is still the one that shows. @see terminal/protocol.py Choose */
export interface Choose {
  type: "choose";
  dialog: string;
  key: string;
}

/** Whether the page is in sight. It counts as hidden until it says so. @see terminal/protocol.py Seen */
export interface Seen {
  type: "seen";
  visible: boolean;
}

/** Asks for a `Beat` now. @see terminal/protocol.py Ping */
export interface Ping {
  type: "ping";
}

/** Ask for a `Changed` whenever one of these topics changes. Replaces the last list. @see terminal/protocol.py Subscribe */
export interface Subscribe {
  type: "subscribe";
  topics: Topic[];
}

export type PageMessage = Resize | Claim | Show | Repaint | Close | Launch | Send | Withdraw | Answer | Choose | Seen | Ping | Subscribe;

/** One block of a request. Each line of a `diff` begins with +, -, @ or a space. @see helpers/approvals/request.py RequestPart */
export interface RequestPart {
  kind: "code" | "diff" | "text";
  text: string;
  label: string;
}

/** What an agent wants to do, whole. @see helpers/approvals/request.py ApprovalRequest */
export interface ApprovalRequest {
  title: string;
  parts: RequestPart[];
  warning: string;
  problem: string;
}

/** @see terminal/protocol.py Choice */
export interface Choice {
  key: string;
  label: string;
  detail: string;
}

/** A request for approval or, with `choices`, a question or a menu. @see terminal/protocol.py Dialog */
export interface Dialog {
  id: string;
  request: ApprovalRequest;
  choices: Choice[];
}

/** @see terminal/protocol.py Agent */
export interface Agent {
  name: string;
  label: string;
  launch: string;
  pid: number | null;
  state: AgentState;
  detail: string;
  dialog: Dialog | null;
}

/** @see terminal/protocol.py TmuxWindow */
export interface TmuxWindow {
  id: string;
  role: "agent" | "dispatch" | "shell";
  cols: number;
  rows: number;
  dispatch: string;
  command: string;
  exit_code: number | null;
  seconds: number | null;
}

/** The approval that a background task waits for. @see terminal/protocol.py TaskRequest */
export interface TaskRequest {
  task_id: string;
  title: string;
  id: string;
  request: ApprovalRequest;
}

/** @see terminal/protocol.py State */
export interface State {
  type: "state";
  agent: Agent;
  agents: Record<string, string>;
  windows: TmuxWindow[];
  session: string;
  lost: string;
  view: string;
  problem: string;
  task_request: TaskRequest | null;
  changes: string;
  desktop: boolean;
}

/** Input up to `settled` has arrived, and input past `written` has not. @see terminal/protocol.py Hello */
export interface Hello {
  type: "hello";
  settled: number;
  written: number;
  build: string;
  state: State;
}

/** Input up to `number` has been with the program long enough for its echo to precede this. @see terminal/protocol.py Settled */
export interface Settled {
  type: "settled";
  number: number;
}

/** Sent every second, so that the page notices a silent link. @see terminal/protocol.py Beat */
export interface Beat {
  type: "beat";
}

/** @see terminal/protocol.py Receipt */
export interface Receipt {
  type: "receipt";
  id: string;
  outcome: "delivered" | "dispatched" | "failed" | "held" | "withdrawn";
  reason: string;
}

/** A refusal. It precedes a close too, since ingress loses close codes. @see terminal/protocol.py Problem */
export interface Problem {
  type: "problem";
  message: string;
}

/** A window was not closed, because this program runs in it. @see terminal/protocol.py Busy */
export interface Busy {
  type: "busy";
  view: string;
  program: string;
}

/** A subscribed topic has changed. The page fetches what it shows of it again. @see terminal/protocol.py Changed */
export interface Changed {
  type: "changed";
  topic: Topic;
}

export type ServerMessage = Hello | State | Settled | Beat | Receipt | Problem | Busy | Changed;

/** The socket's query string. @see terminal/protocol.py Greeting */
export interface Greeting {
  page: string;
  cols: number;
  rows: number;
  view: string;
}

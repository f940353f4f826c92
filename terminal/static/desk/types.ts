// What the server answers. `helpers/cli/desk.py` and the structs that it returns are the twin.

export interface Summary {
  id: number;
  kind: "turn" | "manual" | "outside" | "undo" | "pending";
  title: string;
  is_routine: boolean;
  time: number;
  agent: string;
  state: "done" | "running" | "cut off";
  count: number;
  names: string[];
  overlaps: number[];
  revision: number;
}

export interface FileDiff {
  name: string;
  kind: "created" | "deleted" | "edited";
  notes: string[];
  lines: string[];
  added: number;
  removed: number;
}

export interface Issue {
  file: string;
  line: number;
  severity: "error" | "warning";
  message: string;
  is_new: boolean;
}

export interface Verdict {
  status: "passed" | "failed" | "incomplete";
  time: number;
  entry: number | null;
  issues: Issue[];
  more: number;
  unchecked: string;
}

export interface Overview {
  entries: Summary[];
  older: number;
  changed_now: number;
  covered: number;
  left_out: { reason: string; count: number; names: string[] }[];
  can_check: boolean;
  verdict: Verdict | null;
  is_stale: boolean;
}

export interface Finding {
  key: string;
  title: string;
  detail: string;
  category: string;
  risk: "critical" | "review" | "low";
  since: number;
  count: number;
  status: "new" | "persistent" | "resolved";
  after_change: { id: number; title: string } | null;
}

export interface Observation {
  time: number;
  findings: Finding[];
  unlisted: string[];
  facts: Record<string, string>;
  unread: Record<string, string>;
}

export interface DeskState {
  token: string;
  changes: Overview | null;
  problem: string;
  monitor: Observation | null;
}

export interface Offer {
  reloads: string[];
  restart_for: string[];
  can_reload: boolean;
  can_restart: boolean;
  can_back_up: boolean;
}

export interface UndoRequest {
  id: number;
  files?: string[];
  keep_later?: boolean;
  consent?: string;
  reload?: boolean;
}

export interface Preview {
  entry: Summary;
  token: string;
  steps: Record<string, string>;
  conflicts: FileDiff[];
  overlaps: Summary[];
  refused: Record<string, string>;
}

export interface Undone {
  id: number;
  restored: string[];
  refused: Record<string, string>;
  reloaded?: string[];
  not_reloaded?: string;
}

export interface Replies {
  state: DeskState;
  wait: DeskState;
  detail: { files: FileDiff[] };
  undo: Undone | { preview: Preview };
  check: Verdict;
  offer: Offer;
  reload: string[];
  restart: null;
  dismiss: null;
  checkpoint: number;
  observe: null;
  logs: string[];
  mcp: { state: string; detail: string };
}

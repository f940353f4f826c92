// The twin of helpers/tasks/records.py and views.py.

export const STATUSES = {
  queued: "Queued",
  running: "Working",
  completed: "Done",
  needs_input: "Needs your answer",
  failed: "Failed",
  cancelled: "Cancelled",
  interrupted: "Cut off",
};
export type Status = keyof typeof STATUSES;
export const isActive = (status: Status) => status === "queued" || status === "running";

export interface Approval {
  id: string;
  text: string;
  expires: number;
  approved: boolean | null;
}

export interface Exchange {
  number: number;
  prompt: string;
  status: Status;
  summary: string;
  question: string;
  details: string;
  attachments: string[];
  activity: { kind: string; text: string }[];
  request: Approval | null;
  change: number | null;
  problems: string[];
  stopping: boolean;
}

export interface Entry {
  task_id: string;
  agent: string;
  title: string;
  status: Status;
  updated_at: string;
}

export interface Task extends Entry {
  exchanges: Exchange[];
}

export interface Listing {
  tasks: Entry[];
  next_offset: number | null;
}

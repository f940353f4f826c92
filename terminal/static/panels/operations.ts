// Generated from terminal/operations/table.py by script/generate_types.py. Do not edit.

import { call } from "./call";

export type TaskState = "cancelled" | "completed" | "failed" | "interrupted" | "needs_input" | "queued" | "running";

/** @see terminal/operations/tasks.py NewTask */
export interface NewTask {
  prompt: string;
  agent?: string;
}

/** @see terminal/operations/tasks.py TaskStatus */
export interface TaskStatus {
  task_id: string;
  status: TaskState;
}

/** @see terminal/operations/tasks.py NextPrompt */
export interface NextPrompt {
  task_id: string;
  prompt: string;
}

/** @see terminal/operations/tasks.py TaskId */
export interface TaskId {
  task_id: string;
}

/** @see helpers/tasks/records.py Activity */
export interface Activity {
  kind: string;
  text: string;
}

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

/** What a running task wants approved. @see helpers/tasks/records.py Request */
export interface Request {
  id: string;
  text: string;
  expires: number;
  approved: boolean | null;
  content: ApprovalRequest;
  message: string;
}

/** One prompt, and what came of it. Every text is masked. @see helpers/tasks/records.py Exchange */
export interface Exchange {
  number: number;
  task_id: string;
  prompt: string;
  created: number;
  status: TaskState;
  finished: number | null;
  summary: string;
  question: string;
  details: string;
  attachments: string[];
  activity: Activity[];
  request: Request | null;
  denied: number;
  change: number | null;
  problems: string[];
  stopping: boolean;
}

/** @see helpers/tasks/views.py TaskDetail */
export interface TaskDetail {
  task_id: string;
  status: TaskState;
  summary: string;
  question: string;
  details?: string;
  attachments: string[];
  agent: string;
  title: string;
  created_at: string;
  updated_at: string;
  awaits_approval: boolean;
  exchanges: Exchange[];
  has_conversation: boolean;
  undone_changes: number[];
}

/** @see helpers/tasks/views.py TaskQuery */
export interface TaskQuery {
  limit?: number;
  offset?: number;
  status?: TaskState | null;
  order?: "created_asc" | "updated_desc";
  summary?: boolean;
}

/** A task with the result of its latest exchange. @see helpers/tasks/views.py TaskSummary */
export interface TaskSummary {
  task_id: string;
  status: TaskState;
  summary: string;
  question: string;
  details?: string;
  attachments: string[];
  agent: string;
  title: string;
  created_at: string;
  updated_at: string;
  awaits_approval: boolean;
}

/** @see helpers/tasks/views.py TaskPage */
export interface TaskPage {
  tasks: TaskSummary[];
  total: number;
  next_offset: number | null;
  active_task_id: string | null;
}

/** @see terminal/operations/sensors.py SensorQuery */
export interface SensorQuery {
  seen?: string;
}

/** @see terminal/operations/sensors.py Sensors */
export interface Sensors {
  seen: string;
  agent: string;
  agent_state: "approval" | "exited" | "idle" | "missing" | "question" | "running" | "setup" | "stalled" | "starting" | "working";
  sign_in: "not_installed" | "signed_in" | "signed_out" | null;
  signing_in: string[];
  active_tasks: number;
  running_task: string | null;
  last_task: TaskStatus | null;
  usage: Record<string, Record<string, number | null>>;
}

/** @see terminal/operations/accounts.py AgentName */
export interface AgentName {
  agent?: string;
}

/** @see terminal/operations/accounts.py LoginStatus */
export interface LoginStatus {
  agent: string;
  status: string;
  installed: boolean;
  signed_in: boolean;
  failure: string;
  address: string | null;
  code: string | null;
  first: string | null;
}

/** @see terminal/operations/tasks.py TaskAnswer */
export interface TaskAnswer {
  request: string;
  approve: boolean;
  message?: string;
}

/** @see terminal/operations/desk.py DeskQuery */
export interface DeskQuery {
  limit?: number;
}

/** The last change before a finding appeared. It need not be to blame. @see helpers/monitor/findings.py Cause */
export interface Cause {
  id: number;
  title: string;
}

/** @see helpers/monitor/findings.py Finding */
export interface Finding {
  key: string;
  source: "api" | "entities" | "logs" | "mcp" | "repairs" | "supervisor";
  title: string;
  detail: string;
  category: "auth" | "configuration" | "connectivity" | "other" | "system";
  risk: "critical" | "low" | "review";
  since: number;
  count: number;
  status: "new" | "persistent" | "resolved";
  resolved_at: number | null;
  after_change: Cause | null;
}

/** @see helpers/monitor/findings.py Observation */
export interface Observation {
  time: number;
  findings: Finding[];
  unlisted: string[];
  facts: Record<string, string>;
  unread: Record<string, string>;
  format: 1;
}

/** @see helpers/changes/diffs.py Summary */
export interface Summary {
  id: number;
  kind: "manual" | "outside" | "pending" | "tool" | "turn" | "undo";
  title: string;
  is_routine: boolean;
  time: number;
  agent: string;
  state: "cut off" | "done" | "running";
  undone: "" | "fully" | "partly";
  count: number;
  names: string[];
  overlaps: number[];
  revision: number;
}

/** @see helpers/changes/overview.py LeftOut */
export interface LeftOut {
  reason: string;
  count: number;
  names: string[];
}

/** @see helpers/changes/verdict.py Issue */
export interface Issue {
  file: string;
  line: number;
  severity: "error" | "warning";
  message: string;
  is_new: boolean;
  key: string;
  entry: number | null;
}

/** @see helpers/changes/verdict.py Verdict */
export interface Verdict {
  status: "failed" | "incomplete" | "passed";
  time: number;
  entry: number | null;
  issues: Issue[];
  more: number;
  unchecked: string;
  digest: string;
}

/** @see helpers/changes/overview.py Overview */
export interface Overview {
  entries: Summary[];
  older: number;
  changed_now: number;
  covered: number;
  left_out: LeftOut[];
  can_check: boolean;
  verdict: Verdict | null;
  notice: string;
  is_stale: boolean;
}

/** @see terminal/operations/desk.py DeskState */
export interface DeskState {
  monitor: Observation | null;
  changes: Overview | null;
  problem: string;
}

/** @see helpers/changes/status_line.py StatusLine */
export interface StatusLine {
  problem: string;
  entry: Summary | null;
  verdict: "" | "failed" | "incomplete" | "passed";
  is_applied: boolean;
}

/** @see terminal/operations/desk.py EntryId */
export interface EntryId {
  id: number;
}

/** @see helpers/changes/diffs.py FileDiff */
export interface FileDiff {
  name: string;
  kind: string;
  notes: string[];
  lines: string[];
  added: number;
  removed: number;
}

/** @see helpers/changes/diffs.py Detail */
export interface Detail {
  entry: Summary;
  files: FileDiff[];
  settings: FileDiff[];
  irreversible: string[];
}

/** @see terminal/operations/desk.py UndoCommand */
export interface UndoCommand {
  id: number;
  files?: string[];
  keep_later?: boolean;
  consent?: string;
  reload?: boolean;
}

/** @see helpers/changes/diffs.py UndoPreview */
export interface UndoPreview {
  entry: Summary;
  token: string;
  steps: Record<string, string>;
  conflicts: FileDiff[];
  overlaps: Summary[];
  refused: Record<string, string>;
  irreversible: string[];
}

/** @see helpers/changes/undo.py UndoResult */
export interface UndoResult {
  id: number;
  restored: string[];
  refused: Record<string, string>;
  irreversible: string[];
  is_redo: boolean;
  needs_reload: boolean;
}

/** Either `preview` or `undone` is set. @see terminal/operations/desk.py UndoReply */
export interface UndoReply {
  preview: UndoPreview | null;
  undone: UndoResult | null;
  reloaded: string[];
  not_reloaded: string;
}

/** @see helpers/changes/apply.py Offer */
export interface Offer {
  reloads: string[];
  restart_for: string[];
  can_reload: boolean;
  can_restart: boolean;
  can_back_up: boolean;
}

/** @see terminal/operations/desk.py ApplyOptions */
export interface ApplyOptions {
  backup?: boolean;
}

/** @see helpers/changes/apply.py Applied */
export interface Applied {
  reloads: string[];
  not_working: string[];
}

/** @see terminal/operations/replay.py AutomationQuery */
export interface AutomationQuery {
  id: number;
  index: number;
}

/** @see helpers/replay/timeline.py Tick */
export interface Tick {
  minute: number;
  mark: "changed" | "error" | "gone" | "idle" | "new" | "same" | "unknown";
}

/** @see helpers/replay/timeline.py RunLine */
export interface RunLine {
  time: string;
  kind: "call" | "failed" | "other" | "passed" | "trigger";
  text: string;
  detail: string;
}

/** @see helpers/replay/timeline.py TimelineRun */
export interface TimelineRun {
  time: string;
  mark: "changed" | "error" | "gone" | "idle" | "new" | "same" | "unknown";
  title: string;
  after: RunLine[];
  before: RunLine[];
}

/** @see helpers/replay/timeline.py TimelineDay */
export interface TimelineDay {
  label: string;
  first_minute: number;
  last_minute: number;
  before: Tick[];
  after: Tick[];
  count: number;
  runs: TimelineRun[];
  left_out: number;
}

/** @see helpers/replay/timeline.py Timeline */
export interface Timeline {
  headline: string;
  has_before: boolean;
  is_whole: boolean;
  warnings: string[];
  notes: string[];
  days: TimelineDay[];
}

/** @see helpers/desktop/state.py DesktopState */
export interface DesktopState {
  phase: "running" | "starting" | "stopped";
  text: string;
  percent: number;
}

/** @see helpers/consult/evidence.py Sections */
export interface Sections {
  summary: string;
  acute: string[];
  chronic: string[];
  changed: string[];
  agent_can_fix: string[];
  needs_a_person: string[];
}

/** @see helpers/consult/mall_cop.py Review */
export interface Review {
  time: number;
  sections: Sections;
  author: string;
  walls: string;
  note: string;
}

/** @see terminal/operations/consultants.py ReviewState */
export interface ReviewState {
  review: Review | null;
  due: boolean;
  running: boolean;
}

/** @see terminal/operations/consultants.py ReviewOptions */
export interface ReviewOptions {
  only_if_due?: boolean;
}

/** @see helpers/consult/settings.py ConsultantChoice */
export interface ConsultantChoice {
  enabled: boolean;
  model: string;
  effort: string;
}

/** @see terminal/operations/consultants.py ConsultantInfo */
export interface ConsultantInfo {
  name: string;
  label: string;
  vendor: string;
  default_model: string;
  efforts: string[];
  choice: ConsultantChoice;
}

/** @see terminal/operations/consultants.py ConsultantsState */
export interface ConsultantsState {
  consultants: ConsultantInfo[];
  reviewer: string;
  daily_review: boolean;
}

/** Only what is given changes, so a page that has long been open undoes nothing. @see terminal/operations/consultants.py ConsultantsChange */
export interface ConsultantsChange {
  reviewer?: string;
  daily_review?: boolean;
  name?: string;
  enabled?: boolean;
  model?: string;
  effort?: string;
}

/** @see terminal/operations/accounts.py SignInMethod */
export interface SignInMethod {
  method: string;
  label: string;
  needs: "callback" | "code" | "device";
  first: string;
}

/** @see terminal/operations/accounts.py SignInSteps */
export interface SignInSteps {
  method: SignInMethod;
  address: string;
  code: string;
  qr: string;
}

/** @see terminal/operations/accounts.py AccountState */
export interface AccountState {
  status: string;
  installed: boolean;
  signed_in: boolean;
  provider: string;
  file: string;
  methods: SignInMethod[];
  failure: string;
  attempt: SignInSteps | null;
}

/** @see terminal/operations/accounts.py SignInStart */
export interface SignInStart {
  agent?: string;
  method?: string;
}

/** @see terminal/operations/accounts.py SignInText */
export interface SignInText {
  agent?: string;
  text?: string;
  allow_key?: boolean;
}

/** @see terminal/operations/own_model.py OwnModelState */
export interface OwnModelState {
  address: string;
  has_key: boolean;
  model: string;
}

/** @see terminal/operations/own_model.py ModelServer */
export interface ModelServer {
  address: string;
  key?: string | null;
  model?: string;
}

/** @see helpers/agents/model_server.py ModelFinding */
export interface ModelFinding {
  level: "fail" | "ok" | "warn";
  text: string;
}

/** Empty means the agent's own default. @see helpers/tasks/settings.py ModelChoice */
export interface ModelChoice {
  model: string;
  effort: string;
}

/** @see helpers/tasks/settings.py TaskSettings */
export interface TaskSettings {
  format: 1;
  phone: string;
  approval_seconds: number;
  agents: Record<string, ModelChoice>;
}

/** @see terminal/operations/settings.py TaskSettingsState */
export interface TaskSettingsState {
  settings: TaskSettings;
  phones: string[];
  problem: string;
  efforts: Record<string, string[]>;
  integration: "different" | "installed" | "missing";
  token: string;
}

/** Only what is given changes, so a page that has long been open undoes nothing. @see helpers/tasks/settings.py TaskSettingsChange */
export interface TaskSettingsChange {
  phone?: string;
  approval_seconds?: number;
  agent?: string;
  model?: string;
  effort?: string;
}

/** @see helpers/house/agents_file.py Instructions */
export interface Instructions {
  text: string;
  revision: string;
  block: string;
}

/** @see terminal/operations/settings.py InstructionsEdit */
export interface InstructionsEdit {
  text: string;
  revision: string;
}

/** @see attach/keys.py Key */
export interface Key {
  id: string;
  name: string;
  paired: number;
}

/** @see terminal/operations/settings.py SshKeys */
export interface SshKeys {
  helper: string;
  keys: Key[] | null;
}

/** @see terminal/operations/settings.py PairingCode */
export interface PairingCode {
  code: string;
}

/** @see terminal/operations/settings.py KeyId */
export interface KeyId {
  id: string;
}

export const tasks = {
  /** Queue a new task. @see terminal/operations/tasks.py start */
  start: (request: NewTask) => call<TaskStatus>("tasks/start", request),
  /** Queue another prompt for a task. @see terminal/operations/tasks.py continue_ */
  continue: (request: NextPrompt) => call<TaskStatus>("tasks/continue", request),
  /** Queue the answer to a task's question. @see terminal/operations/tasks.py reply */
  reply: (request: NextPrompt) => call<TaskStatus>("tasks/reply", request),
  /** Cancel a task that is queued or running. @see terminal/operations/tasks.py cancel */
  cancel: (request: TaskId) => call<TaskStatus>("tasks/cancel", request),
  /** Return a task with its exchanges. @see terminal/operations/tasks.py get */
  get: (request: TaskId) => call<TaskDetail>("tasks/get", request),
  /** Return a page of tasks. @see terminal/operations/tasks.py list_ */
  list: (request: TaskQuery) => call<TaskPage>("tasks/list", request),
  /** Return the sensors' values, once they may differ from those of the reply that had `seen`. @see terminal/operations/sensors.py status */
  status: (request: SensorQuery) => call<Sensors>("tasks/status", request),
  /** Return `get`'s reply in the form of the integration's actions. @see terminal/operations/accounts.py login_status */
  loginStatus: (request: AgentName) => call<LoginStatus>("tasks/login-status", request),
  /** Begin a sign-in for the integration. Settings shows it too, and takes its code. @see terminal/operations/accounts.py start_login */
  startLogin: (request: AgentName) => call<LoginStatus>("tasks/start-login", request),
  /** Sign an agent out for the integration. @see terminal/operations/accounts.py logout */
  logout: (request: AgentName) => call<LoginStatus>("tasks/logout", request),
  /** Approve or deny a task's request. @see terminal/operations/tasks.py answer */
  answer: (request: TaskAnswer) => call<null>("tasks/answer", request),
  /** Remove a task from the list. @see terminal/operations/tasks.py delete */
  delete: (request: TaskId) => call<null>("tasks/delete", request),
  /** Restart the terminal's agent on a task's conversation. @see terminal/operations/tasks.py open_ */
  open: (request: TaskId) => call<null>("tasks/open", request),
};

export const desk = {
  /** Return the list of changes and the monitor's findings. @see terminal/operations/desk.py state */
  state: (request: DeskQuery) => call<DeskState>("desk/state", request),
  /** Return what the line under the terminal says. @see terminal/operations/desk.py status */
  status: () => call<StatusLine>("desk/status"),
  /** Return an entry's diffs. @see terminal/operations/desk.py detail */
  detail: (request: EntryId) => call<Detail>("desk/detail", request),
  /** Undo an entry, or return a preview if there is something to warn of first. @see terminal/operations/desk.py undo */
  undo: (request: UndoCommand) => call<UndoReply>("desk/undo", request),
  /** Check the configuration. @see terminal/operations/desk.py check */
  check: () => call<Verdict>("desk/check"),
  /** Return the ways to apply the checked changes. @see terminal/operations/desk.py offer */
  offer: () => call<Offer>("desk/offer"),
  /** Reload what has changed, and confirm it. @see terminal/operations/desk.py reload */
  reload: (request: ApplyOptions) => call<Applied>("desk/reload", request),
  /** Restart Home Assistant if the check passes, and wait for it. @see terminal/operations/desk.py restart */
  restart: (request: ApplyOptions) => call<Applied>("desk/restart", request),
  /** Take a checkpoint. @see terminal/operations/desk.py checkpoint */
  checkpoint: () => call<null>("desk/checkpoint"),
};

export const replay = {
  /** Return the names of the automations that the entry added or changed. @see terminal/operations/replay.py changed */
  changed: (request: EntryId) => call<string[]>("replay/changed", request),
  /** Return one automation's last seven days, or nothing if the integration is missing. @see terminal/operations/replay.py compare */
  compare: (request: AutomationQuery) => call<Timeline | null>("replay/compare", request),
};

export const desktop = {
  /** Return whether the app runs, or how far its installation has got. @see terminal/operations/desktop.py get */
  get: () => call<DesktopState>("desktop/get"),
  /** Install the app if need be, and start it unless it runs. Its progress is published. @see terminal/operations/desktop.py start */
  start: () => call<null>("desktop/start"),
  /** End the app, which frees its memory. @see terminal/operations/desktop.py stop */
  stop: () => call<null>("desktop/stop"),
};

export const house = {
  /** Run one pass of the monitor. @see terminal/operations/house.py observe */
  observe: () => call<null>("house/observe"),
  /** Return the last lines of Core's log, masked. @see terminal/operations/house.py logs */
  logs: () => call<string[]>("house/logs"),
  /** Return a line on whether our MCP server answers. @see terminal/operations/house.py mcp */
  mcp: () => call<string>("house/mcp"),
};

export const mallCop = {
  /** Return Mall Cop's last review, and whether another is due or under way. @see terminal/operations/consultants.py review_state */
  state: () => call<ReviewState>("mall-cop/state"),
  /** Have Mall Cop write a review. This may take minutes. @see terminal/operations/consultants.py review */
  review: (request: ReviewOptions) => call<null>("mall-cop/review", request),
};

export const consultants = {
  /** Return the consultants, with what the user has chosen for each. @see terminal/operations/consultants.py get */
  get: () => call<ConsultantsState>("consultants/get"),
  /** Change some of the consultants' settings. @see terminal/operations/consultants.py change */
  change: (request: ConsultantsChange) => call<null>("consultants/change", request),
};

export const accounts = {
  /** Return whether an agent is signed in, and how far an attempt has got. @see terminal/operations/accounts.py get */
  get: (request: AgentName) => call<AccountState>("accounts/get", request),
  /** Install an agent. @see terminal/operations/accounts.py install */
  install: (request: AgentName) => call<null>("accounts/install", request),
  /** Begin a sign-in. Its end is published. @see terminal/operations/accounts.py start */
  start: (request: SignInStart) => call<null>("accounts/start", request),
  /** Pass on the code or the address that a sign-in page ended on. @see terminal/operations/accounts.py paste */
  paste: (request: SignInText) => call<null>("accounts/paste", request),
  /** End a sign-in that is under way. @see terminal/operations/accounts.py cancel */
  cancel: (request: AgentName) => call<null>("accounts/cancel", request),
  /** Sign an agent in with a credentials file. @see terminal/operations/accounts.py import_ */
  import: (request: SignInText) => call<null>("accounts/import", request),
  /** Sign an agent out, and end its work in the terminal and in tasks. @see terminal/operations/accounts.py sign_out */
  signOut: (request: AgentName) => call<null>("accounts/sign-out", request),
};

export const ownModel = {
  /** Return the model that is in use, if any. Its key never goes back to the page. @see terminal/operations/own_model.py get */
  get: () => call<OwnModelState>("own-model/get"),
  /** Return the models that a server offers. @see terminal/operations/own_model.py models */
  models: (request: ModelServer) => call<string[]>("own-model/models", request),
  /** Say whether the server answers, the model calls a tool, and its context is large enough. @see terminal/operations/own_model.py test */
  test: (request: ModelServer) => call<ModelFinding[]>("own-model/test", request),
  /** Test a model and, unless that fails, run the terminal and tasks on it. @see terminal/operations/own_model.py use */
  use: (request: ModelServer) => call<ModelFinding[]>("own-model/use", request),
  /** Remove the server and its key, and return Claude Code to its sign-in. @see terminal/operations/own_model.py forget */
  forget: () => call<null>("own-model/forget"),
};

export const settings = {
  /** Return the settings of notifications and tasks, with what there is to choose from. @see terminal/operations/settings.py task_settings */
  tasks: () => call<TaskSettingsState>("settings/tasks"),
  /** Change some of the settings of notifications and tasks. @see terminal/operations/settings.py change_tasks */
  changeTasks: (request: TaskSettingsChange) => call<null>("settings/change-tasks", request),
  /** Send a test notification, and return the phone that it went to, if any. @see terminal/operations/settings.py test_phone */
  testPhone: () => call<string>("settings/test-phone"),
  /** Copy our integration into the config folder. @see terminal/operations/settings.py install */
  installIntegration: () => call<null>("settings/install-integration"),
  /** Return the user's part of AGENTS.md. @see terminal/operations/settings.py instructions */
  instructions: () => call<Instructions>("settings/instructions"),
  /** Replace the user's part of AGENTS.md, unless it has changed since it was read. @see terminal/operations/settings.py save_instructions */
  saveInstructions: (request: InstructionsEdit) => call<Instructions>("settings/save-instructions", request),
  /** Say how much our commands' tables and grouped logs have saved. @see terminal/operations/settings.py savings */
  savings: () => call<string>("settings/savings"),
  /** Return the paired SSH keys. @see terminal/operations/settings.py ssh_keys */
  sshKeys: () => call<SshKeys>("settings/ssh-keys"),
  /** Give a key to the SSH user who was shown this code. @see terminal/operations/settings.py approve_key */
  approveKey: (request: PairingCode) => call<null>("settings/approve-key", request),
  /** Remove an SSH key, and close its terminals. @see terminal/operations/settings.py revoke_key */
  revokeKey: (request: KeyId) => call<null>("settings/revoke-key", request),
};

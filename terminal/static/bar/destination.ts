// Where the command bar sends. Under a draft, only the user changes that.
import { load } from "../base/storage";
import { commandName, type DispatchResult } from "../dispatch/result";
import type { Link } from "../link/link";

export interface Place {
  view: string;
  role: "agent" | "shell" | "dispatch";
  name: string;
}

export class Destination {
  /** Where the draft was begun for. */
  pinned = load<Place | undefined>("draft-place", undefined);
  /** The running command that the user has turned away from. */
  private declined = "";

  constructor(
    private readonly link: Link,
    private readonly result: DispatchResult,
  ) {}

  get place(): Place {
    return this.pinned?.role === "agent" ? this.agent : (this.pinned ?? this.usual);
  }

  /** Where a new draft would go: to a command that runs below the terminal, or to what shows. */
  get usual(): Place {
    const { running } = this.result;
    const { view, state } = this.link;
    const window =
      view === "agent" && running?.id !== this.declined
        ? running
        : state.windows.find(({ id }) => id === view);
    if (window?.role === "dispatch" && window.exit_code === null)
      return { view: window.id, role: "dispatch", name: commandName(window) };
    if (window?.role === "shell" || view.endsWith("shell"))
      return { view, role: "shell", name: "the shell" };
    return this.agent;
  }

  /** The other place that the user may mean, if there is one. */
  get other(): Place | undefined {
    const { place, usual } = this;
    const { running } = this.result;
    if (place.view !== usual.view) return usual;
    if (!running || this.link.view !== "agent") return undefined;
    if (place.role !== "agent") return this.agent;
    return { view: running.id, role: "dispatch", name: commandName(running) };
  }

  turnTo(place: Place): void {
    this.declined = place.role === "agent" ? (this.result.running?.id ?? "") : "";
    this.pinned &&= place;
  }

  /** Holds the place while there is a draft, and lets go of it when there is none. */
  follow(draft: string): void {
    if (!draft) this.pinned = undefined;
    else if (this.link.view !== "new-shell") this.pinned ??= this.usual;
  }

  private get agent(): Place {
    return { view: "agent", role: "agent", name: this.link.state.agent.label };
  }
}

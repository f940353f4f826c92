// What the agent needs from the user: a sign-in, or a restart.
import { button } from "../base/dom";
import { type Notice, notify } from "../base/notices";
import type { Link } from "../link/link";

export function watchAgent(link: Link, afterAction: () => void, signIn: () => void): void {
  const seen = new Map<string, string>();
  // Only a change is shown anew, so that what was dismissed stays away.
  const offer = (key: string, identity: string, notice: () => Notice) => {
    if (seen.get(key) !== identity) notify(key, identity ? notice() : undefined);
    seen.set(key, identity);
  };
  const action = (label: string, act: () => void, primary = false) => {
    const click = () => {
      act();
      afterAction();
    };
    return button(label, click, primary ? { class: "primary" } : {});
  };

  const update = () => {
    const { agent, agents, problem } = link.state;
    const onAgent = link.window?.role === "agent";
    const launch = (name: string, resume: boolean) => () =>
      link.ask({ type: "launch", agent: name, resume });

    offer("problem", problem, () => ({ text: problem, tone: "bad" }));
    offer("agent", agent.detail && onAgent ? agent.launch + agent.state : "", () => {
      const restart = launch(agent.name, true);
      const remedies = () => {
        if (agent.name === "custom") return [action("Restart", restart, true)];
        if (agent.state === "starting") return [];
        if (agent.state === "missing") return [action(`Install ${agent.label}`, restart, true)];
        if (agent.state === "setup") return [button("Sign in", signIn, { class: "primary" })];
        return [
          action("Restart", restart, true),
          action("New conversation", launch(agent.name, false)),
        ];
      };
      const others = Object.entries(agents).filter(([name]) => name !== agent.name);
      return {
        text: agent.detail,
        tone: ["setup", "starting"].includes(agent.state) ? undefined : "warn",
        actions: [
          ...remedies(),
          ...others.map(([name, label]) => action(`Use ${label}`, launch(name, true))),
          action("Open a shell", () => link.show("shell")),
        ],
      };
    });
  };
  link.changed.listen(update);
}

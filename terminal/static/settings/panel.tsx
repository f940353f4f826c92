import type { App } from "../app";
import { addStyles } from "../base/dom";
import { useLive } from "../panels/live";
import { mountPanel } from "../panels/mount";
import { settings } from "../panels/operations";
import { AccountsSection } from "./accounts";
import { BriefingSection } from "./briefing";
import { ConsultantsSection } from "./consultants";
import { DeviceSection } from "./device";
import css from "./settings.css";
import { SshSection } from "./ssh";
import { TasksSection } from "./tasks";

addStyles(css);

const Savings = () => <p class="muted">{useLive(null, settings.savings).data}</p>;

export function open(app: App): void {
  const panel = mountPanel(app, "Settings", "settings");
  panel.dialog.showModal();
  panel.draw(
    <>
      <AccountsSection />
      <DeviceSection />
      <SshSection />
      <TasksSection />
      <ConsultantsSection />
      <BriefingSection />
      <Savings />
      <p>
        <a href="assets/licences.txt" target="_blank" rel="noopener">
          Third-party licences
        </a>
      </p>
    </>,
  );
}

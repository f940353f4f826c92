// The way back to Home Assistant's sidebar, while our header stands in for its title bar.
import { byId } from "../base/dom";
import { iconButton } from "../base/icons";
import { hass } from "../base/theme";
import { tellPanel } from "../base/title-bar";

export function addSidebarButton(): void {
  const toggle = iconButton("menu", "Home Assistant sidebar", () => tellPanel("toggle-menu"));
  toggle.hidden = true;
  byId("tabs").before(toggle);
  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.type !== "home-assistant/properties") return;
    const hasSidebar = !data.narrow && hass()?.dockedSidebar !== "always_hidden";
    if (toggle.hidden === hasSidebar) return;
    toggle.hidden = hasSidebar;
    // Kiosk mode takes the title bar away, but a docked sidebar too. Only this ends it:
    if (hasSidebar) tellPanel("unsubscribe-properties");
    tellPanel("subscribe-properties", { kioskMode: !hasSidebar });
  });
  tellPanel("subscribe-properties");
}

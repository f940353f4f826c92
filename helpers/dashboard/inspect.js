// What the dashboard shows now, through all of the frontend's shadow roots.
() => {
  const found = { path: location.pathname, drawn: false, waiting: false, cards: 0, height: 0, problems: [] };
  const visit = (root) => {
    for (const element of root.querySelectorAll("*")) {
      const name = element.localName;
      if (name === "hui-view") {
        found.drawn = true;
        found.height = Math.ceil(element.getBoundingClientRect().top + element.scrollHeight);
      } else if (name === "hui-card") found.cards++;
      else if (["hui-error-card", "hui-error-badge", "hui-error-heading-badge"].includes(name)) {
        // The frontend hides it for the first seconds, in case a custom card is only slow.
        found.waiting ||= element.style.display === "none";
        // Only an administrator is shown the reason, but the element holds it.
        const { error, message } = element._config ?? {};
        found.problems.push([error, message].filter(Boolean).join(": ") || "Configuration error");
        continue;
      } else if (["hui-warning", "hui-warning-element", "hass-error-screen"].includes(name)) {
        const owner = element.getRootNode().host;
        const entity = owner?._config?.entity;
        const text = (element.error || element.label || element.textContent).trim();
        found.problems.push(entity && !text.includes(entity) ? `${text}: ${entity}` : text);
        found.drawn = true;
        continue;
      }
      if (element.shadowRoot) visit(element.shadowRoot);
    }
  };
  visit(document);
  return found;
}

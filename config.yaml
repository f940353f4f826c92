name: Agent Terminal
version: "0.1.0"
slug: agent_terminal

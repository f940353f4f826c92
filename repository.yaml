name: Agent Terminal

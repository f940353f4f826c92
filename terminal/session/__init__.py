"""tmux, the pty bridge, the gate into the prompt, dispatch and transcript. Knows no HTTP."""

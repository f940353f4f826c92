"""What has been sent, run or answered, so that a retry cannot do it twice.

They live in a tmux option, set by the command that acts, so they hold whenever the server dies.
"""

from terminal.session.tmux import Tmux

KEPT = 300


class Receipts:
    """Read and change these only under the gate lock."""

    def __init__(self, tmux: Tmux) -> None:
        self._keys = " ".join(tmux.run(["show", "-gqv", "@receipts"])).split()

    def __contains__(self, key: str) -> bool:
        return key in self._keys

    def add(self, key: str) -> list[str]:
        """Return the tmux command that records `key`, in place of its steps: `key.0` and so on."""
        self.remove(key)
        self._keys.append(key)
        return self._save()

    def remove(self, key: str) -> list[str]:
        """Return the tmux command that forgets `key` and its steps."""
        self._keys = [one for one in self._keys if one != key and not one.startswith(f"{key}.")]
        return self._save()

    def _save(self) -> list[str]:
        return ["set", "-g", "@receipts", " ".join(self._keys[-KEPT:])]

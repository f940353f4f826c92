import pytest

from helpers.agents.screen import RULE, read_prompt

SHADE = "\x1b[48;2;240;240;240m"


@pytest.mark.parametrize(
    ("drawn", "text"),
    [(f"\x1b[2mAsk Codex\x1b[0m{SHADE}", ""), ("one\n\n  three", "one\n\n  three")],
)
def test_codexs_shaded_prompt_is_read(drawn, text):
    above = f"{RULE}\n• An answer\n\n{SHADE}\n\x1b[1m›\x1b[0m{SHADE} {drawn}"
    screen = f"{above}\n\n\x1b[49m  \x1b[38;2;48;48;48mmodel · /config\x1b[39m\n"
    assert read_prompt(screen, above.count("\n")) == text

"""The last lines of Core's log, masked."""

from helpers.base.paths import Paths
from helpers.compact.logs import COLOUR
from helpers.diagnosis.logs import logs
from helpers.secrets.redactor import Redactor

LINES = 60
MAX_LINE_LENGTH = 500


def recent_logs(paths: Paths) -> list[str]:
    text = COLOUR.sub("", logs(paths, lines=LINES).annotated())
    lines = Redactor.for_home(paths).mask(text).splitlines()
    return [line[:MAX_LINE_LENGTH] for line in lines[-LINES:]]

"""The programs that only read, each with the options under which that holds."""

import re
from collections.abc import Callable
from functools import partial

from helpers.guards.arguments import (
    ANY,
    NUMBER,
    Arguments,
    OptionRules,
    is_certain,
    known,
    require,
    sort_arguments,
)
from helpers.guards.output import Output, run_listing
from helpers.guards.places import Places
from helpers.guards.shell import NotPlainError

TEXT_FILES = r"(\*\*/)?\*\.(yaml|yml|jinja|py|js|md|txt|log|\{yaml,yml\})"
LENGTH = OptionRules(r"-\d+|-[qv]", {"-[nc]|--lines": NUMBER})
SEARCH = {"-[ABCm]|--(max-count|(after-|before-)?context)": NUMBER, "-e|--regexp": ANY}
SEARCH_WORDS = (
    "line-number|ignore-case|fixed-strings|count|files-with-matches|files-without-match|null"
    "|invert-match|word-regexp|only-matching|no-filename|with-filename|color=(never|auto)"
)
OPTIONS = {
    "cat": OptionRules("-[nbsAETv]"),
    "nl": OptionRules("", {"-b": "[at]"}),
    "tac": OptionRules(),
    "head": LENGTH,
    "tail": LENGTH,
    "sort": OptionRules("-[bdfghnrsuV]", {"-[kt]": ANY}),
    "uniq": OptionRules("-[cdiu]"),
    "cut": OptionRules("-s", {"-[bcdf]": ANY}),
    "column": OptionRules("-t", {"-s": ANY}),
    "paste": OptionRules("-s", {"-d": ANY}),
    "comm": OptionRules("-[123]"),
    "diff": OptionRules("-[bBiqsuwy]|--brief", {"-U": NUMBER}),
    "cmp": OptionRules("-s"),
    "wc": OptionRules("-[clLmw]"),
    "md5sum": OptionRules(),
    "sha256sum": OptionRules(),
    "file": OptionRules("-[bi]|--mime(-type|-encoding)?"),
    "yamllint": OptionRules("-s|--no-warnings", {"-f": r"\w+", "-d": "relaxed|default"}),
    "ls": OptionRules("-[1aAdFhilprRsStX]|--(color=(never|auto)|full-time|time-style=[a-z-]+)"),
    "tree": OptionRules("-[adfhis]|--(dirsfirst|noreport)", {"-L": NUMBER, "-[IP]": ANY}),
    "du": OptionRules("-[achkmsx]", {"-d|--max-depth": NUMBER, "--exclude": ANY}),
    "stat": OptionRules("", {"-c|--format|--printf": ANY}),
    "realpath": OptionRules(),
    "readlink": OptionRules("-f"),
    "sed": OptionRules("-[nEr]", {"-e": ANY}),
    "awk": OptionRules("", {"-[Fv]": ANY}),
    "jq": OptionRules("-[cCejMnrRsS]|--(raw-output|compact-output|sort-keys|slurp|tab)"),
    "grep": OptionRules(
        rf"-[acEFGHhiIlLnoPqrRsvwxZ]|-\d+|--({SEARCH_WORDS}|recursive|extended-regexp)",
        {**SEARCH, "--(include|exclude|exclude-dir)": ANY},
    ),
    "rg": OptionRules(
        rf"-[0cFHiIlnNoPqsSuUvwx]|--({SEARCH_WORDS}|files|(no-)?heading|hidden|smart-case|pcre2"
        "|no-ignore|no-messages|no-line-number|count-matches|multiline)",
        SEARCH
        | {"-[gtT]|--(i?glob|type|type-not|sort)": ANY, "--max-depth": NUMBER, "--color": "never"},
    ),
}
NAMES_ONLY = ("ls", "tree", "du", "stat", "realpath", "readlink")
SUMMARIES = ("wc", "cmp", "md5sum", "sha256sum", "file", "yamllint")
SELECTS_LINES = ("head", "tail", "sort", "uniq", "tac")
# The options, if any are needed, with which a program prints something else than whole lines.
CUTS = {"cat": "-[AETv]", "head": "-c", "tail": "-c", "uniq": "-c", "diff": "-y"}
ALWAYS_CUTS = ("cut", "column", "paste", "comm", "awk", "jq")
# Commands that open no file. Their words are joined by tabs.
WITHOUT_FILES = (
    r"pwd|true|false|:|whoami|id|hostname|uptime|nproc|continue|break|sleep [\d.]+[sm]?"
    r"|date( -u| -R| -I\w*| --utc| --iso-8601\S*| -d [^\t]+| \+[^\t]*)*"
    r"|(uname|free)( -[ahmrs]+)*|df( -[hiT]+| [\w/.][\w/.-]*)*|seq( \d{1,4}){1,3}"
    r"|(which|command -v|type)( \w[\w.-]*)+|(python3?|git|jq|rg|node|yamllint) --version"
).replace(" ", "\t")

# In brackets there is no delimiter and no backslash, since seds disagree on those.
SED_PATTERN = r"(?:[^D\\\n\[]|\\.|\[\^?(?:[^\]\[D\\\n]|\[:\w+:\])++\])*+"
SED_ADDRESS = rf"(?:\+?\d+(?:~\d+)?|\$|/{SED_PATTERN.replace('D', '/')}/I?)"
SED_REPLACES = "|".join(
    rf"s[{mark}]{SED_PATTERN.replace('D', mark)}[{mark}](?:[^{mark}\\\n]|\\.)*+[{mark}][gpI\d]*+"
    for mark in "/|#"
)
SED_STEP = (
    rf"(?:{SED_ADDRESS}(?:, ?{SED_ADDRESS})?)? ?!?(?:\{{|(?:[pdqn=]|REPLACES) *(?=[;}}\n]|\Z))"
)
SED_SCRIPT = rf"(?:[ ;}}\n]|{SED_STEP})*+"
AWK_REACHES_OUT = r"system|getline|ENVIRON|ARG[CV]|SYMTAB|@|\\\n"
# Up to the end of a print statement, which alone can redirect. After a digit, / divides.
AWK_PRINTS = r"""print(?:"(?:[^"\\\n]|\\.)*+"|(?<=\d) ?/|[^"/>|;}#\\])*+(?:[;}]|\Z)"""
JQ_REACHES_OUT = r"(?<!\w)(?<!\.)(env|ENV|import|include|modulemeta)\b"
FIND_TESTS = OptionRules(
    r"[!()]|-(o|a|or|and|not|print0?|prune|empty|ls|xdev)",
    {"-(i?name|i?path|i?regex|type|m(ax|in)depth|[acm](time|min)|size|newer(mt)?|printf)": ANY},
)


def check_program(words: list[str], places: Places, piped: Output | None) -> Output:
    """Return what a program prints, given what it is piped. Refuse unless it only reads."""
    program, *rest = words
    if program == "find":
        return check_find(rest, places)
    if program == "tr":
        return _input_of([], places, piped).cut()
    if program not in OPTIONS:
        require(re.fullmatch(WITHOUT_FILES, joined(words)))
        return Output()
    while program == "jq" and (at := rest.index("--arg") if "--arg" in rest else -1) >= 0:
        require("--" not in known(rest[: at + 3]))
        del rest[at : at + 3]
    given = sort_arguments(rest, OPTIONS[program])
    if program in ("grep", "rg"):
        return _check_search(program, given, places, piped)
    if program in NAMES_ONLY:
        require(all(map(places.may_list, given.operands or ["."])))
        lists_names = program == "ls" and is_certain(rest)
        return Output(names=_listing(words, places) if lists_names else None)
    # To awk, an option after the script is a file's name.
    require(program != "awk" or rest[len(rest) - len(given.operands) :] == given.operands)
    return _check_filter(program, given, places, piped)


def check_find(words: list[str], places: Places) -> Output:
    count = next((n for n, word in enumerate(words) if word[:1] in "-!("), len(words))
    require(all(map(places.may_list, words[:count] or ["."])))
    tests = iter(known(words[count:]))
    for test in tests:
        if not re.fullmatch(FIND_TESTS.plain, test):
            require(any(re.fullmatch(name, test) for name in FIND_TESTS.valued))
            require(next(tests, None) is not None)
    is_list = is_certain(words) and not {"-printf", "-ls"} & set(words)
    return Output(names=_listing(["find", *words], places) if is_list else None)


def joined(words: list[str]) -> str:
    """Return the words joined by tabs, for a pattern to match."""
    require(not any("\t" in word for word in known(words)))
    return "\t".join(words)


def _check_filter(program: str, given: Arguments, places: Places, piped: Output | None) -> Output:
    files, cuts = given.operands, program in ALWAYS_CUTS or given.has(CUTS.get(program, ""))
    if program in ("sed", "awk", "jq"):
        if not (scripts := given.values("-e") if program == "sed" else []):
            require(files)
            scripts, files = known(files[:1]), files[1:]
        cuts |= _check_script(program, "\n".join(scripts))
    require(program != "uniq" or len(known(files)) <= 1)  # it writes the second
    require(program != "diff" or not any(places.resolve(file).is_dir() for file in files))
    source = _input_of(files, places, piped)
    if program in SUMMARIES:
        return Output((), source.cut_files)
    if cuts:
        return source.cut()
    return source if program in SELECTS_LINES else source._replace(names=None)


def _check_script(program: str, script: str) -> bool:
    """Refuse a script that does more than print. Return whether it may alter lines."""
    if program == "sed":
        if re.fullmatch(SED_SCRIPT.replace("|REPLACES", ""), script):
            return False
        require(re.fullmatch(SED_SCRIPT.replace("REPLACES", SED_REPLACES), script))
    elif program == "awk":
        require(not re.search(AWK_REACHES_OUT, script))
        require(
            all(re.match(AWK_PRINTS, script[m.start() :]) for m in re.finditer("print", script))
        )
    else:
        require(not re.search(JQ_REACHES_OUT, script))
    return True


def _check_search(program: str, given: Arguments, places: Places, piped: Output | None) -> Output:
    files, pattern = given.operands, []
    if not given.has("-e|--regexp|--files"):
        require(files)
        pattern, files = known(files[:1]), files[1:]
    command = [program, *given.option_words()]
    lists = given.has("-[lL]|--files.*")
    counts = given.has("-[cq]|--count.*")
    is_recursive = given.has("-[rR]|--recursive") or (
        program == "rg" and (bool(files) or not piped or given.has("--files"))
    )
    if not is_recursive:
        source = _input_of(files, places, piped, lists or counts)
    else:
        # A list that turns out empty leaves it to search the folder.
        reached = files if files and is_certain(files) else [*files, "."]
        require("-" not in files and all(map(places.may_list, reached)))
        require(not given.has("-R") or not (lists or counts))  # a link may lead anywhere
        is_plain = not given.has("-R|-o|--only-matching") and all(
            places.may_search(file, sees_hidden=_sees_hidden(program, given)) for file in reached
        )
        if not is_plain:
            require(not any(map(places.holds_our_data, reached)))
        if not (is_plain or lists or counts):  # so see which files it would show
            reached = run_listing([*command, "-l", "--", *pattern, *reached], places.folder)
        source = _input_of(reached, places, piped, lists or counts) if reached else Output()
    if lists or counts:
        names = _listing([*command, "--", *pattern, *(reached if is_recursive else files)], places)
        is_list = not counts and (files or is_recursive)
        return Output((), source.cut_files, names if is_list else None)
    if given.has("-o|--only-matching"):
        return source.cut()
    return source._replace(names=None) if given.has("-[nH]|--line.*|--with-.*") else source


def _sees_hidden(program: str, given: Arguments) -> bool:
    globs = given.values("--include|-g|--i?glob")
    if program == "grep":  # after an --exclude, what matches nothing is searched
        is_narrow = globs and not given.has("--exclude")
        return not (is_narrow and all(re.fullmatch(TEXT_FILES, glob) for glob in globs))
    unhides = not all(re.fullmatch(f"!.*|{TEXT_FILES}", glob) for glob in globs)
    unhides |= not set(given.values("-t|--type")) <= {"yaml", "py"}
    return unhides or given.has("-u|--hidden")


def _input_of(
    files: list[str], places: Places, piped: Output | None, hides_content: bool = False
) -> Output:
    """Return what a program reads: its files, or else what it is piped."""
    named = [file for file in files if file != "-"]
    require(all(map(places.may_list if hides_content else places.may_read, named)))
    source = Output(tuple(str(places.folder / file) for file in named))
    if files and named == files:
        return source.joined(piped) if piped else source  # a list of files may turn out empty
    if piped is None:
        raise NotPlainError
    return source.joined(piped) if named else piped


def _listing(command: list[str], places: Places) -> Callable[[], list[str]]:
    return partial(run_listing, command, places.folder)

"""The git commands that only read. Git itself tells which files one of them would show."""

import re
from functools import partial

from helpers.guards.arguments import (
    ANY,
    NUMBER,
    Arguments,
    OptionRules,
    known,
    require,
    sort_arguments,
)
from helpers.guards.output import FROM_GIT, Output, run_listing
from helpers.guards.places import Places
from helpers.guards.programs import joined
from helpers.secrets.files import file_kind

SUMMARIES = r"--(stat(=\d+)?|shortstat|numstat|name-only|name-status|no-patch|quiet)|-s"
HISTORY = OptionRules(
    rf"{SUMMARIES}|-\d+|-[bipwM]|-U\d+|-[SG].+|--(oneline|graph|all|decorate|follow|reverse|cached"
    r"|staged|patch|no-merges|no-color|no-ext-diff|abbrev-commit|exit-code|check|color=never)"
    r"|--(unified|date|since|until|author|grep|max-count)=.*"
    r"|--(pretty|format)=(?!.*%\W*G).*",  # %G runs gpg
    {"-n": NUMBER, "-[SG]|--(since|until|author|grep)": ANY},
)
BLAME = OptionRules("-[sw]|--date=.*", {"-L": ANY})
# These show no file's content. Their words are joined by tabs.
LISTS = (
    r"status( -[sb]+| -u\w*| --(short|branch|ignored|(porcelain|untracked-files)(=\w+)?)| --"
    r"| \w[\w./-]*| \.)*"
    r"|branch( -[arv]+| --(all|list|show-current))*|tag( -l| --list)?|stash list"
    r"|rev-parse( --(abbrev-ref|short|show-toplevel|is-inside-work-tree|git-dir)| \w[\w~^/-]*)+"
    r"|rev-list --count \w[\w~^./-]*|describe( --(tags|always))*|reflog( -\d+| -n \d+)?"
    r"|check-ignore( -v)?( [\w.][\w./-]*)+|shortlog -[sne]+ HEAD|config( --get)? user\.(name|email)"
).replace(" ", "\t")
FILE_LIST = r"ls-files( -[mo]| --(others|modified|exclude-standard)| --| [\w.*][\w.*/-]*)*"


def check_git(words: list[str], places: Places) -> Output:
    """Return what `git WORDS` prints. Refuse unless it only reads."""
    match words:
        case ["--no-pager", *rest]:
            return check_git(rest, places)
        case ["-C", folder, *rest]:
            return check_git(rest, places.entering(*known([folder])))
    # A folder of ordinary files can pose as a bare repository, whose settings may run a program.
    folders = (places.folder, *places.folder.parents)
    require(places.may_read(".") and not any((folder / "HEAD").exists() for folder in folders))
    match words:
        case ["diff" | "show" | "log" as verb, *rest]:
            return _check_history(verb, rest, places)
        case ["blame", *rest]:
            files = sort_arguments(rest, BLAME).operands
            require(len(files) == 1 and places.may_read(files[0]))
            return Output((), (str(places.folder / files[0]),))  # it puts much before each line
        case ["remote"] | ["remote", "-v"]:
            return Output((FROM_GIT,))  # an address may hold a token
    if re.fullmatch(FILE_LIST.replace(" ", "\t"), joined(words)):
        return Output(names=partial(run_listing, ["git", *words], places.folder))
    require(re.fullmatch(LISTS, joined(words)))
    return Output()


def _check_history(verb: str, words: list[str], places: Places) -> Output:
    given = sort_arguments(words, HISTORY)
    versions = [word for word in given.operands if ":" in word]  # as in HEAD:scripts.yaml
    require(not versions or (verb == "show" and versions == given.operands))
    # Given a file outside the repository, `git diff` compares any two files.
    require(all(map(places.may_list, given.operands)))
    require(not any("^{" in word for word in given.operands))
    asks_for_patch = given.has(r"-p|--patch|--check|-U\d+|--unified=.*")
    if not asks_for_patch and (verb == "log" or (verb == "diff" and given.has(SUMMARIES))):
        return Output()
    (top,) = run_listing(["git", "rev-parse", "--show-toplevel"], places.folder)
    if versions:
        names = [version.partition(":")[2] for version in versions]
        require(all(re.fullmatch(r"(?!\.\.?/)[\w.][\w./ -]*", name) for name in names))
    else:
        names = run_listing(["git", verb, *_asking_for_names(given)], places.folder)
        if given.has(SUMMARIES) and not asks_for_patch:
            return Output()
    # Masking knows a store's present lines, and not its former ones.
    require(all(places.may_read(f"{top}/{name}") and file_kind(name) != "store" for name in names))
    return Output((FROM_GIT, *(f"{top}/{name}" for name in names)))


def _asking_for_names(given: Arguments) -> list[str]:
    """Return the arguments with which the command names its files, and prints nothing else."""
    layout = f"{SUMMARIES}|--(exit-code|check|graph|oneline|(pretty|format)=.*)"
    options = [pair for pair in given.options if not re.fullmatch(layout, pair[0])]
    words = [
        *Arguments(options, []).option_words(),
        "--name-only",
        "--format=",
        "--no-renames",
        "-z",
    ]
    for index, operand in enumerate(given.operands):
        is_hash = re.fullmatch(r"(.*-g)?[\da-fA-F]{4,}", operand)  # of a blob, it could be any file
        words += ["--"] if index == given.after_dashes else []
        words.append(f"{operand}^{{commit}}" if is_hash else operand)
    return words

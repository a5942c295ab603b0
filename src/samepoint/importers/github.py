"""Saved output of `gh api --paginate` for a pull request's comments, and optionally its reviews and itself."""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from pathlib import Path

from samepoint.errors import Refusal
from samepoint.importers.cleaning import clean
from samepoint.importers.dressing import declines_to_review
from samepoint.importers.github_files import Posted, Venue, read_files
from samepoint.importers.imported import Comment, Imported, ImportedReview
from samepoint.records import UNSPECIFIED, Row, Thread
from samepoint.wording import count, did_you_mean, some

_BOT_NAME = re.compile(
    r"(.*[-_])?(bug|review|lint|code|ci|ai)?bot([-_].*)?|.*\[bot\]|.*[-_]ai([-_]review(er)?)?|ai[-_]review(er)?"
    r"|claude|codex|copilot|coderabbit(ai)?|cursor|gemini(-.*)?|greptile(ai)?"
)
_ASKS = re.compile(r"\b(re-?review|review|run|rerun|look|check|recheck|fix|explain|summari[sz]e)\b")
_SLASH_COMMAND = re.compile(
    r"[/!][a-z][\w-]*( (?!is |are |should )\S+){0,2}|/(review|ask|improve|describe|gemini)\s.*", re.DOTALL
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", type=Path, help="pulls/N/comments; optionally pulls/N/reviews, issues/N/comments, pulls/N"
    )
    parser.add_argument("--author", action="append", default=[], help="leave out this login's comments")
    parser.add_argument("--bot", action="append", default=[], metavar="LOGIN", help="a bot on a user's account")
    parser.add_argument(
        "--silence-is-a-review", action="store_true", help="a bot with no comment on a pull request found nothing"
    )


def read(args: argparse.Namespace, imported: Imported) -> None:
    posted, authors = read_files(args.files, imported)
    named, excluded = _named_bots(args.bot, posted), {login.lower() for login in args.author}
    every_bot = {one.login for one in posted if one.login and (one.by_bot or one.login.lower() in named)}
    # A bot that only joins the conversation is seldom a reviewer: it reports on builds, or coverage.
    bots = {
        one.login
        for one in posted
        if one.login in every_bot
        and not one.is_reply
        and (one.venue is not Venue.CONVERSATION or one.login.lower() in named)
    }
    handles = {login.lower().removesuffix("[bot]") for login in every_bot}
    threads: dict[str, list[Posted]] = defaultdict(list)
    findings: dict[tuple[str, str], list[Comment]] = defaultdict(list)
    for one in posted:
        by_author = bool(one.login) and one.login.lower() in (authors.get(one.task), *excluded)
        if why := _why_left_out(one, by_author, one.login in every_bot, one.login in bots, handles):
            imported.left_out[why] += 1
        elif one.login in bots:
            findings[one.task, one.login] += [one.comment] if one.comment.message else []
        else:
            threads[one.task].append(one)

    reviewers, silent = sorted({login for _, login in findings} | (bots - excluded - set(authors.values()))), 0
    for task, found in threads.items():
        shared = tuple(
            Thread(o.id, o.comment.file, o.comment.line, o.comment.message, o.code, o.comment.spans) for o in found
        )
        for bot in reviewers:
            if (task, bot) in findings or args.silence_is_a_review:
                own = tuple(findings.get((task, bot), ()))
                imported.reviews.append(ImportedReview(task, Row(bot, UNSPECIFIED), 1, shared, own))
            else:
                silent += 1
    imported.left_out["pull requests with no thread by a person"] = len({one.task for one in posted} - threads.keys())
    if bystanders := sorted(every_bot - bots):
        imported.notes.append(
            f"No review by {some(bystanders)} was found. To count a bot's conversation, add --bot LOGIN."
        )
    if silent:
        imported.notes.append(
            f"In {count(silent, 'case')} a bot left no comment on a pull request, which is then not measured for it. "
            "If every bot reviewed every one, add --silence-is-a-review."
        )
    if unknown := threads.keys() - authors.keys():
        imported.notes.append(
            f"The author of {count(len(unknown), 'pull request')} is not known. "
            "To leave authors out, also give the output of `gh api repos/OWNER/REPO/pulls/N`."
        )
    imported.notes += _doubts([one for found in threads.values() for one in found], imported.reviews)


def _named_bots(logins: Sequence[str], posted: Sequence[Posted]) -> set[str]:
    seen = {one.login.lower() for one in posted}
    named = {login: {(name := login.lower().lstrip("@")), f"{name}[bot]"} & seen for login in logins}
    for login, found in named.items():
        if not found:
            raise Refusal(f"--bot {login}: no comment is by this login. {did_you_mean(login, seen) or 'Check it.'}")
    return set().union(*named.values())


def _why_left_out(one: Posted, by_author: bool, by_bot: bool, by_reviewer: bool, handles: Set[str]) -> str | None:
    text = one.comment.message
    if one.is_reply:
        return "replies"
    if by_author:
        return "comments by the pull request's author"
    if one.venue is Venue.UNSENT:
        return "reviews that were never submitted"
    if by_bot:
        if not by_reviewer:
            return "comments by bots that do not review"
        if one.venue is Venue.CODE and not text:
            return "empty comments"
        return "notices that a bot did not review" if declines_to_review(clean(text)) else None
    if _is_command(text.lower(), handles):
        return "commands to a bot"
    if one.venue is not Venue.CODE:
        return "people's reviews and conversation, which are on no file"
    return None if text else "empty comments"


def _is_command(text: str, handles: Set[str]) -> bool:
    def is_bot(name: str) -> bool:
        return name in handles or bool(_BOT_NAME.fullmatch(name))

    words = text.split()
    if mention := re.match(r"(?:(?:hey|hi|please)\W+)?@([\w-]{1,60}(?:\[bot\])?)", text):
        return is_bot(mention[1])
    if len(words) == 2 and words[1] in ("run", "review") and is_bot(words[0][:60]):
        return True
    mentioned = re.findall(r"(?<![\w`])@([\w-]{1,60})", text) if len(words) <= 10 else []
    return bool(_SLASH_COMMAND.fullmatch(text) or (any(map(is_bot, mentioned)) and _ASKS.search(text)))


def _doubts(threads: Sequence[Posted], reviews: Sequence[ImportedReview]) -> list[str]:
    notes = []
    total = Counter(one.login for one in threads)
    with_state = Counter(
        one.login for one in threads if "<!--" in one.comment.message and "`" not in one.comment.message
    )
    suspects = [
        name for name in total if name and (_BOT_NAME.fullmatch(name.lower()) or with_state[name] > total[name] / 2)
    ]
    if suspects:
        notes.append(
            f"The comments of {some(sorted(suspects), 10)} count as a person's, but may be a bot's. "
            f"If so, add --bot {min(suspects)}."
        )
    if total[""]:
        notes.append(
            f"Deleted accounts wrote {count(total[''], 'thread')}. Each is kept, and not taken for the author's."
        )
    apart = set()
    for review in reviews:
        frames = {span.frame.partition(":")[0] for one in review.findings for span in one.spans}
        for thread in review.threads if frames else ():
            if thread.spans and frames.isdisjoint(span.frame.partition(":")[0] for span in thread.spans):
                apart.add((review.task, thread.id))
    if apart:
        notes.append(
            f"For {count(len(apart), 'thread')} a bot commented only on other commits, whose lines cannot be compared. "
            "scope=file or scope=all still judges those."
        )
    return [*notes, "People may have seen the bots' comments, and not repeated them: recall can read low."]

"""Who is a bot, and under what name. An account is known by its id, since it can have several logins."""

from collections import Counter, defaultdict
from collections.abc import Sequence, Set

from samepoint.doubts import Doubt, DoubtKind
from samepoint.errors import Refusal
from samepoint.importers.github.records import Posted, User, Venue
from samepoint.importers.github.wanted import is_named, logins_of
from samepoint.importers.imported import Imported
from samepoint.wording import did_you_mean, listed

AccountId = int | str  # a login, where no record gives the id


class Accounts:
    def __init__(self, posts: Sequence[Posted], imported: Imported) -> None:
        self._ids: dict[str, set[int]] = defaultdict(set)
        for user in (post.user for post in posts if post.user.id is not None):
            self._ids[user.login].add(user.id or 0)
        self._by_review = self._logins_joined_by_a_review(posts)
        names = [*imported.habits.bot, *(option.partition("=")[0].strip() for option in imported.habits.reviewer)]
        self.named = {self.of(post.user) for post in posts if is_named(post.user.login, names)}
        self.bots = self.named | {self.of(post.user) for post in posts if post.user.is_bot}
        # A bot that only joins the conversation is seldom a reviewer: it reports on builds, or coverage.
        own = [post for post in posts if self.is_bot(post.user) and post.reply_to is None]
        self.reviewers = {self.of(post.user) for post in own if post.venue is not Venue.CONVERSATION}
        self.reviewers |= self.named & {self.of(post.user) for post in own}
        self.on_the_code = {self.of(post.user) for post in own if post.venue is Venue.CODE and post.text}
        # Other dates must not turn a bot's cover notes into findings.
        self.on_the_code |= {self.of(post.user) for post in own if post.user.login in imported.habits.on_the_code}
        self.reviewers |= self.on_the_code
        self._logins: dict[AccountId, Counter[tuple[bool, str]]] = defaultdict(Counter)
        for post in (post for post in posts if self.is_bot(post.user)):
            self._logins[self.of(post.user)][post.venue is Venue.CODE, post.user.login] += 1

    def _logins_joined_by_a_review(self, posts: Sequence[Posted]) -> dict[str, str]:
        """Without ids, a review's login is still known to be that of the comments in it."""
        reviews = {(post.task, post.id): post.user for post in posts if post.venue is Venue.REVIEW}
        return {
            user.login: post.user.login
            for post in posts
            if post.review_id and (user := reviews.get((post.task, post.review_id))) and user.is_bot and post.user.login
        }

    def of(self, user: User) -> AccountId:
        if user.id is not None:
            return user.id
        login = user.login if user.login in self._ids else self._by_review.get(user.login, user.login)
        return min(ids) if len(ids := self._ids.get(login, ())) == 1 else login.lower()

    def is_bot(self, user: User) -> bool:
        return bool(user.login) and (user.is_bot or self.of(user) in self.named)

    def logins(self, account: AccountId) -> list[str]:
        """Those on the code first, since people see them most."""
        uses = self._logins[account]
        return list(dict.fromkeys(login for _, login in sorted(uses, key=lambda use: (not use[0], -uses[use], use[1]))))

    @property
    def handles(self) -> set[str]:
        return {login.lower().removesuffix("[bot]") for account in self.bots for login in self.logins(account)}


class Arms:
    """The reviewers' names. Labels hang on them, so those that the batch has already are kept."""

    def __init__(self, accounts: Accounts, earlier: Set[str]) -> None:
        self._accounts = accounts
        self.names: dict[AccountId, list[str]] = {}
        taken: set[str] = set()
        for account in sorted(accounts.reviewers, key=lambda account: (isinstance(account, str), account)):
            logins = accounts.logins(account)
            free = [login for login in logins if login not in taken]
            kept = [name for name in (f"{logins[0]} ({account})", *free) if name in earlier]
            self.names[account] = kept or free[:1] or [f"{logins[0]} ({account})"]
            taken.update(self.names[account])

    def of(self, user: User) -> str:
        names = self.names[self._accounts.of(user)]
        return user.login if user.login in names else names[0]

    def explain(self, imported: Imported) -> None:
        for account, names in self.names.items():
            if len(names) > 1:
                sentence = (
                    f"{listed(names, 'and', 4)} are one account. They stay apart, as this batch was imported, "
                    "so that its labels stand. To rank them as one, import into a new directory."
                )
                imported.doubts.append(Doubt(DoubtKind.LOOKALIKES, tuple(names), sentence))
            elif len(logins := self._accounts.logins(account)) > 1:
                imported.notes.append(f"{listed(logins, 'and', 4)} are one account, which is named {names[0]}.")


def refuse_unknown_logins(names: Sequence[str], seen: Set[str]) -> None:
    for name in names:
        if seen.isdisjoint(logins_of(name)):
            raise Refusal(f"--bot {name}: no comment is by this login. {did_you_mean(name, seen) or 'Check it.'}")

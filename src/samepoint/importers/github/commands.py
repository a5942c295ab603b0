"""What people write to a bot, which is no review."""

import re
from collections.abc import Set

BOT_NAME = re.compile(
    r"(.*[-_])?(bug|review|lint|code|ci|ai)?bot([-_].*)?|.*\[bot\]|.*[-_]ai([-_]review(er)?)?|ai[-_]review(er)?"
    r"|claude|codex|copilot|coderabbit(ai)?|cursor|gemini(-.*)?|greptile(ai)?"
)
_ASKS = re.compile(r"\b(re-?review|review|run|rerun|look|check|recheck|fix|explain|summari[sz]e)\b")
_SLASH_COMMAND = re.compile(
    r"[/!][a-z][\w-]*( (?!is |are |should )\S+){0,2}|/(review|ask|improve|describe|gemini)\s.*", re.DOTALL
)
# After a bot's handle, these speak of it and not to it.
_SPEAKS_OF = re.compile(
    r"['\u2019]s\b| (?:and|already|also|just|correctly|rightly|may|might|seems|says|said|makes|made|found|caught|got|"
    r"thinks|points|raises|suggests|flags|wants|claims|\w{3,}[^e\W]ed|"
    r"(?:is|was|has|had|does|did)(?:n['\u2019]t)?(?! (?:this|that|it|there|the|these|my|our|we|you|i|any\w*)\b))\b"
)


def is_command(text: str, handles: Set[str]) -> bool:
    def is_bot(name: str) -> bool:
        return name in handles or bool(BOT_NAME.fullmatch(name))

    words = text.split()
    if mention := re.match(r"(?:(?:hey|hi|please)\W+)?@([\w-]{1,60}(?:\[bot\])?)", text):
        return is_bot(mention[1]) and not _SPEAKS_OF.match(text, mention.end())
    if len(words) == 2 and words[1] in ("run", "review") and is_bot(words[0][:60]):
        return True
    mentioned = re.findall(r"(?<![\w`])@([\w-]{1,60})", text) if len(words) <= 10 else []
    return bool(_SLASH_COMMAND.fullmatch(text) or (any(map(is_bot, mentioned)) and _ASKS.search(text)))

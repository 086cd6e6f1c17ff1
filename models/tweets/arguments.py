"""Algorithm 1's arguments: what an event happened to, and how many. The patterns prefer silence to a guess."""

import re
from collections.abc import Sequence

from ..classifiers.corpus import Span
from .lexicon import LEXICON

# What disasters happen to. A closed list stands in for a parser, which tweets defeat.
_SUBJECTS = """
people persons? residents? famil(?:y|ies) child(?:ren)? kids? bab(?:y|ies) m[ae]n wom[ae]n mother father boys? girls?
toddler infant couple elderly seniors patients? students? workers? officers? cops? deput(?:y|ies) firefighters?
drivers? motorists? passengers? travell?ers? tourists? climbers? villagers? citizens? neighbou?rs? victims? survivors?
evacuees? customers? inmates? prisoners? lives animals? pets? dogs? cats? horses? cattle cows? livestock
homes? houses? households? buildings? apartments? structures? propert(?:y|ies) roofs? walls? windows? fences? basements?
neighbou?rhoods? communit(?:y|ies) towns? villages? cit(?:y|ies) count(?:y|ies) districts? areas? schools? campus(?:es)?
classes hospitals? church(?:es)? temples? hotels? stores? shops? business(?:es)? offices? plants? refiner(?:y|ies)
factor(?:y|ies) pipelines? rigs? production roads? roadways? streets? highways? freeways? lanes? bridges? tunnels?
airports? ports? flights? trains? bus(?:es)? cars? vehicles? trucks? boats? ships? services? games? concerts? events?
dams? levees? reservoirs? rivers? creeks? bayous? lakes? trees? crops? farms? fields? forests? acres? hectares?
power electricity lines? towers? prices? infrastructure
"""
_SUBJECT = rf"(?:(?:gas|gasoline|oil|fuel|food|power|chemical|nursing|mobile|cell) )?(?:{'|'.join(_SUBJECTS.split())})"
_NUMBER = (
    r"(?:\d{1,3}(?:,\d{2,3})+|\d+(?:\.\d+)?)(?:[km]\b|\ (?:thousand|million|billion|lakh|crore))?\+?"
    r"|(?:(?:tens|hundreds) of )?(?:dozens|hundreds|thousands|millions)"
    r"|(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty)(?: (?:hundred|thousand|million))?"
)
# A number after one of these is a name.
_NUMBERED = ("highway", "hwy", "route", "interstate", "loop", "beltway", "exit", "category", "cat", "magnitude", "day")
_NOT_NUMBERED = "".join(rf"(?<!\b{word} )" for word in _NUMBERED)
_QUANTITY = rf"(?<![\w$£€#/:.,-]){_NOT_NUMBERED}(?P<quantity>{_NUMBER})"
_ABOUT = r"(?:(?:at least|more than|over|nearly|almost|about|around|some|up to|another) )?"
_DETERMINER = r"(?:(?:the|an?|my|our|your|his|her|their|its|many|several|all|more|some|this|these) )?"
_NOT_MODIFIER = (
    "of|in|on|at|to|for|from|by|with|and|or|as|after|near|that|who|is|are|was|were|has|have|the|an?|no|not|but|if|when"
    "|into|out|up|down|off|over|through|across|about|than|its?|you|we|they|us|them|so|will|can|hours?|days?|years?"
    "|feet|ft|inches|miles|am|pm|percent"
)
_MODIFIER = rf"(?:#?(?!(?:{_NOT_MODIFIER}) )[a-z][a-z-]* )"
_THINGS = rf"(?:{_QUANTITY} (?:of )?{_MODIFIER}{{0,2}}?)?(?<![\w@/-])(?P<subject>{_SUBJECT})"
_BE = r"(?:is|are|was|were|been|being|be|gets?|got|getting|remains?|remained|left|found|confirmed|reported|feared)"
_AUXILIARIES = (
    rf"(?P<verbs>(?: (?:{_BE}|has|have|had|will|could|may|now|still|already|also|just|all|\w{{3,}}ly)){{0,3}})"
)
_MONEY = r"(?P<quantity>[$£€₹]\d+(?:[.,]\d+)*(?: ?(?:[kmb]|bn|thousand|million|billion)\b)?\+?)"


def _pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_THINGS_BEFORE = _pattern(rf"{_THINGS}{_AUXILIARIES} #?$")
_COUNT_BEFORE = _pattern(rf"{_QUANTITY}(?: more)?{_AUXILIARIES} $")
_THINGS_AFTER = _pattern(
    rf" (?P<link>of |to )?{_ABOUT}{_DETERMINER}(?:{_QUANTITY} (?:of )?)?{_MODIFIER}?(?P<subject>{_SUBJECT})\b(?!['’-])"
)
_COUNT_AFTER = _pattern(rf" {_ABOUT}{_QUANTITY}(?=$|[,.;:!](?!\d)| (?:in|as|and|after|across|from|so far)\b)")
_TOLL_AFTER = _pattern(rf" toll\b[^\d.!?]{{0,40}}? (?:to|at|reaches|hits|tops|passes|now) {_ABOUT}{_QUANTITY}(?![\w%])")
_MONEY_AFTER = _pattern(rf" {_ABOUT}{_MONEY}")
_MONEY_BEFORE = _pattern(rf"{_MONEY}(?: (?:in|of|worth of))? $")
_HAS_BE = _pattern(rf"\b{_BE}\b")
_YEAR = re.compile(r"(?:19|20)\d\d")

# Events that happen to the grammatical subject, in any form: "the dam bursts", "2 people die".
_INTRANSITIVE = re.compile(
    r"die[sd]?|dying|dead|missing|homeless|stuck|under ?water|impassable|swollen|fle[de]\w*|fell|fall\w+|ris\w+|rose"
    r"|(?:collaps|overflow|burst|crest|soar|spik|explod|drown|fail|reced|surviv|escap|reopen)\w*"
    r"|(?:without|out of|no|lost) power"
)
_PARTICIPLE = re.compile(r"\w+[^e]ed|hit|struck|shut|torn|blown|swept|burnt|broken|hurt|lost|cut off|rebuilt|frozen")
# Nouns that follow what they happen to: "road closures".
_COMPOUND_HEAD = re.compile(
    r"closures?|closings|outages?|shortages?|cancell?ations?|delays|failures?|damage|shutdowns?|explosions?|breach"
    r"|evacuations?|flooding"
)
_COUNTABLE = re.compile(r"deaths?|fatalit\w+|casualties|injuries|rescues|evacuations|outages|closures|cancell?ations")
# Those who do these are not what they happen to: "families donated", "officers responded".
_DONE_BY_SUBJECT = re.compile(
    r"(?:donat|rais|pledg|contribut|collect|help|assist|support|respond|provid|deliver|distribut|volunteer|search"
    r"|survey|warn|declar|prepar|sav|approach|dump)\w*"
)
_COSTS = re.compile(r"(?:donat|rais|pledg|contribut|collect|damage|loss)\w*")
_TAKES_OBJECT = re.compile(
    r"(?:flood|inundat|affect|impact|hit|strik|struck|slam|batter|pound|pummel|ravag|devastat(?!ion)|destroy|damag|wreck"
    r"|ruin|flatten|smash|toppl|uproot|down|breach|bur[yin]|swamp|submerg|kill|injur(?!y|ies)|trap|strand|displac|los[eit]"
    r"|disrupt|clos(?!ure)|shut|block|halt|suspend|cancel(?!l?ation)|delay|postpon|ground|threaten|crippl|evacuat(?!ion)"
    r"|rescu|airlift|sav|rebuil|repair|restor(?!ation)|reopen|contaminat(?!ion)|collapsed|broken|fallen|missing)\w*"
)
# As they stand these are nouns as often as verbs: "flood victims", "rescue boats".
_ALSO_NOUNS = {"flood", "impact", "damage", "rescue", "repair", "burn", "flooding", "loss", "losses", "ground", "block"}
_NEAR_CHARACTERS = 80


def find_arguments(text: str, triggers: Sequence[Span]) -> list[dict[str, str]]:
    """For each trigger, its "subject" and "quantity" as the text has them, where a pattern finds them."""
    return [
        _arguments(
            text[max(0, start - _NEAR_CHARACTERS) : start], text[start:end].lower(), text[end : end + _NEAR_CHARACTERS]
        )
        for start, end in triggers
    ]


def _arguments(before: str, trigger: str, after: str) -> dict[str, str]:
    money = _COSTS.fullmatch(trigger) and (_MONEY_AFTER.match(after) or _MONEY_BEFORE.search(before))
    found = money or _affected(before, trigger, after)
    if not found:
        return {}
    arguments = {role: words for role in ("quantity", "subject") if (words := found.groupdict().get(role))}
    # "3 flooded homes"
    is_adjective = found.string is after and (_PARTICIPLE.fullmatch(trigger) or trigger == "missing")
    if is_adjective and (count := _COUNT_BEFORE.search(before)) and not count["verbs"] and found[0].endswith("s"):
        arguments = {"quantity": count["quantity"]} | arguments
    if _YEAR.fullmatch(arguments.get("quantity", "")):
        del arguments["quantity"]
    return arguments


def _affected(before: str, trigger: str, after: str) -> re.Match[str] | None:
    if trigger == "death":
        return _TOLL_AFTER.match(after) or _COUNT_BEFORE.search(before)
    is_intransitive, is_participle = _INTRANSITIVE.fullmatch(trigger), _PARTICIPLE.fullmatch(trigger)
    things = _THINGS_BEFORE.search(before) if is_intransitive or is_participle else None
    if things and (is_intransitive or (is_participle and _HAS_BE.search(things["verbs"]))):
        return things
    if found := _object(trigger, after):
        return found
    if is_intransitive or (is_participle and not _DONE_BY_SUBJECT.fullmatch(trigger)):
        return things or _COUNT_BEFORE.search(before)
    if _COMPOUND_HEAD.fullmatch(trigger) and (things := _THINGS_BEFORE.search(before)):
        return things
    return _COUNT_BEFORE.search(before) if _COUNTABLE.fullmatch(trigger) else None


def _object(trigger: str, after: str) -> re.Match[str] | None:
    things = _THINGS_AFTER.match(after)
    if things and things["link"]:
        is_noun = trigger in LEXICON and trigger.endswith(("tion", "ure", "loss", "ing"))
        return things if (is_noun and things["link"].lower() == "of ") or trigger == "damage" else None
    if not _TAKES_OBJECT.fullmatch(trigger):
        return None
    if things and (trigger not in _ALSO_NOUNS or things["quantity"]):
        return things
    return None if trigger in _ALSO_NOUNS else _COUNT_AFTER.match(after)

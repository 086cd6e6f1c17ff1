"""Takes out of a post what would lead to a person: handles, phone numbers, e-mail and street addresses.

It goes by shape, so people's names stay. Every repeat is bounded or is entered only once, which keeps time linear.
"""

import re

from .phone_numbers import PHONE, without_phone_numbers
from .street_addresses import without_street_addresses

USER = "[user]"
EMAIL = "[email]"

# Sites whose paths start with an account's name, or have it after a word such as /user.
_SITES = (
    r"(?:(?:fx|vx)?twitter\.com|x\.com|instagram\.com|facebook\.com|fb\.(?:com|me)|m\.me|t\.me|telegram\.me|vk\.com"
    r"|(?:pscp|periscope|twitch)\.tv|paypal\.me|venmo\.com|cash\.(?:app|me)|linktr\.ee)"
)
_SITES_WITH_PREFIX = (
    r"(?:bsky\.app/profile|reddit\.com/u(?:ser)?|youtube\.com/(?:user|c)|linkedin\.com/in|flickr\.com/photos"
    r"|(?:foursquare|swarmapp)\.com(?=/\w{1,40}/checkin)|snapchat\.com/add)"
)
_NO_ACCOUNT = r"(?:i|p|reel|tv|hashtag|search|intent|share|explore|watch|events|groups|home|\w{1,20}\.php)(?![\w.-])"
_LINK = re.compile(
    rf"(https?://\S+|(?<![\w@.-])(?:www\.\S+|(?:\w{{1,10}}\.)?(?:{_SITES}|{_SITES_WITH_PREFIX}|wa\.me)/\S+))", re.I
)
_ACCOUNT_IN_LINK = re.compile(
    rf"((?<![\w-])(?<!pic\.){_SITES}/(?:#!/|(?:s|u|stories|people|pages)/)?+(?!{_NO_ACCOUNT})"
    rf"|{_SITES_WITH_PREFIX}/|/users/(?=\w{{1,64}}/statuses/)|[?&](?:screen_name|via)=|profile\.php\?id=)"
    r"[@$]?[\w%:-]++(?:\.[\w-]++)*+",
    re.I,
)
_PHONE_IN_LINK = re.compile(r"(wa\.me/|[?&]phone=)\+?\d+", re.I)

_AT = r"(?:@|＠| ?[\[(]at[\])] ?)"
_DOT = r"(?:\.| ?[\[(]dot[\])] ?)"
_EMAIL = re.compile(
    # One that the post's length cut short still names its owner.
    rf"(?<![\w@＠+%-])(?!RT@)[\w+%-]{{1,64}}+(?:[.'][\w+%-]{{1,64}}+){{0,5}}+{_AT}"
    rf"(?:(?:[\w-]{{1,63}}+{_DOT}){{1,5}}[^\W\d_]{{2,24}}|(?:gmail|hotmail|yahoo|outlook)\b)",
    re.I,
)
_HANDLE = re.compile(
    # "@5pm" and "@10:30" are times.
    r"[@＠](?!\d{1,4}(?:[:.]\d{1,2})?(?i:[ap]m?|h|hrs|mph|ft|cfs)?\b)(?:[A-Za-z0-9_]++|\w++)"
    r"(?:[\w-]{0,63}+(?:\.[a-z0-9_][\w-]{0,63}+){1,5})?(?:@[\w-]{1,63}+(?:\.[\w-]{1,63}+){1,5})?"
    r"|(?<![\w-])[\w-]{1,63}+\.bsky\.social\b"
    r"|(?<![\w/])/?u/[A-Za-z][\w-]{2,19}\b"
)
# A call for help gives its address in haste, with no word for the street: "4127 Elmhaven off Hill Rd". A round
# number, a year, or one before a plural is a count..
_PLEA = re.compile(
    r"\b(?:trapped|stuck|stranded|escape|attic|roof|SOS|(?:please|pls|plz|needs?|send) (?:help|rescue))\b", re.I
)
_BARE_ADDRESS = re.compile(
    r"(?<![\w,.$#:/-])(?!(?:19|20)\d\d\b|\d+00\b)\d{3,5} (?:[NSEW]\.? )?[A-Z][A-Za-z]{2,20}\b(?<!s)(?<!People)(?<!Dead)"
    r"(?! [a-z]{1,20}s\b)"
)


def masked(text: str) -> str:
    """With [user], [phone], [email] and [address] in their places. Masking twice changes nothing more."""
    parts = _LINK.split(text)
    return "".join(_masked_link(part) if place % 2 else _masked_prose(part) for place, part in enumerate(parts))


def _masked_link(link: str) -> str:
    """Its other numbers are ids."""
    link = _ACCOUNT_IN_LINK.sub(rf"\1{USER}", link)
    return _without_accounts(_PHONE_IN_LINK.sub(rf"\1{PHONE}", link))


def _masked_prose(text: str) -> str:
    text = _without_accounts(text)
    if not re.search(r"\d", text):
        return text
    text = without_phone_numbers(without_street_addresses(text))
    return _BARE_ADDRESS.sub("[address]", text) if _PLEA.search(text) else text


def _without_accounts(text: str) -> str:
    return _HANDLE.sub(USER, _EMAIL.sub(EMAIL, text))

"""English words for what happens in a disaster.

Commas part the entries. A slash joins words that name one event. A word that ends in + also stands for its
regular forms in -s, -ed and -ing.
"""

import re
from dataclasses import dataclass

_HAZARDS = """
hurricane+, typhoon+, cyclone+, storm/storms/superstorm, thunderstorm+, tornado/tornadoes/tornados/twister,
rain+/rainfall/rainstorm+/downpour+/pouring, monsoon, deluge+, flood+/floodwater+, inundate+/inundation,
overflow+, surge+, tsunami+, wind/winds, gust+, gale+, hail/hailstorm, lightning, landfall,
snow+/snowfall/snowstorm, blizzard+, avalanche+, freeze/freezing/froze/frozen, frost, climate change,
heat/heatwave+/heat wave, drought+, famine, earthquake+/quake+, aftershock+, tremor+, shaking/shook,
landslide+/mudslide+/rockslide+/slide, sinkhole+, erode+/erosion, erupt+/eruption+, lava, ash/ashfall,
fire/fires/wildfire+/bushfire+/blaze+/flames, smoke, explode+/explosion+/blast+, leak+, spill+, outbreak+,
epidemic, pandemic, cholera, disaster+, catastrophe, crisis, tragedy, high water,
rising water/rising waters, standing water
"""
_IMPACTS = """
affect+, impact+, hit/hits/hitting, strike/strikes/struck, slam/slams/slammed/slamming, batter+, pound+,
lash+, pummel+, ravage+, devastate/devastates/devastated/devastation, destroy+/destruction, damage+,
wreck+/wreckage, ruin+, flatten+/leveled/levelled, smash+, havoc, rips/ripped/ripping, tore/torn,
blew/blown, swept, washed, knocked, topple+, uproot+, downed, fell/fallen/falling, collapse+, crack+,
broke/broken, burst+, breach+, rupture+, snapped, bury/buried/buries, burn+/burnt, ignite+,
spread/spreads/spreading, melt+, swamp+, submerge+, soak+, drench+, dumps/dumped/dumping,
underwater/under water, kill+, die/dies/died/dying/dead/death+, fatality/fatalities, casualties, drown+,
injure+/injury/injuries, hurt, wounded, sick/sickened/illness, infect+/infection+, electrocuted, missing,
lose/loses/losing/lost/loss/losses, suffer+, trap/traps/trapped/trapping, strand+, stuck,
displace+/displacement, homeless, abandon+, isolated, cut off,
outage+/blackout+/power cut/power cuts/without power/out of power/no power/lost power/power is out,
fail+/failure+, disrupt+/disruption+, close/closes/closed/closing/closings/closure+,
shut/shuts/shutting/shutdown+, block+, impassable, halt+, suspend+,
cancel+/cancelled/cancelling/cancellation+, delay+, postpone+, reschedule+, grounded, divert+, derail+,
stall+, crash+, accident+, collision+, jam/jams/jammed/gridlock/congestion, shortage+,
contaminate+/contamination, pollute+/pollution, mold/mould, loot+, price gouging, spike+, soar+,
rise/rises/rising/rose, crest+, swollen, threaten/threatens/threatened, overwhelm+, cripple+, strengthen+,
intensify/intensifies/intensified/intensifying, weaken+/downgraded, upgraded, recede+, approach+, shooting,
attack+
"""
_RESPONSES = """
evacuate+/evacuation+/evac, flee/flees/fled/fleeing, escape+, rescue+, airlift+, save/saves/saved/saving,
search+, survive+, relief, aid, help+, assist+/assistance, support+, donate+/donation+, raise+,
fundraiser+/fundraising, pledge+, contribute+, collect+, volunteered/volunteering, deploy+/deployment,
respond+/response, mobilize+, deliver+, distribute+, shelter/sheltering/sheltered, provide+, survey+,
warn+/warnings, alert+, advisory/advisories, declare+/declaration, curfew, prepare+/preparation+/prep,
brace+, recover+/recovery, rebuild+/rebuilt, repair+, restore+/restoration, cleanup/clean-up/cleaning,
reopen+, resume+, arrest+, investigate+/investigation, rationing
"""

# A name after one of these is a storm's.
STORM_WORDS = frozenset({"hurricane", "typhoon", "cyclone", "storm", "superstorm"})
# A name after one of these is most often a place's.
PLACE_PREPOSITIONS = frozenset({"in", "near", "at", "outside", "across", "around", "along", "downtown"})


@dataclass(frozen=True)
class Entry:
    event: str
    # Hazards come first, then impacts, then responses, where a tweet has too many events.
    rank: int


def _forms(word: str) -> list[str]:
    if not word.endswith("+"):
        return [word]
    base = word.removesuffix("+")
    stem = base.removesuffix("e")
    return [base, base + ("es" if re.search(r"(s|sh|ch)$", base) else "s"), stem + "ed", stem + "ing"]


def _entries() -> dict[str, Entry]:
    entries = {}
    for rank, group in enumerate([_HAZARDS, _IMPACTS, _RESPONSES]):
        for entry in group.split(","):
            forms = [form for word in entry.strip().split("/") for form in _forms(word)]
            entries |= dict.fromkeys(forms, Entry(forms[0], rank))
    return entries


LEXICON = _entries()

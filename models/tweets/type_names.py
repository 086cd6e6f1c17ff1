"""The names of event types, as nouns that read well on both sides of an arrow.

Semicolons part the types. After the colon come the words that a type gathers, each standing for all its forms
in the lexicon. A lexicon word that is not here is a type of its own.
"""

from .lexicon import LEXICON

_TYPES = """
flooding: flood, inundate, deluge, swamp, submerge, underwater, high water, rising water, standing water,
    waterlog, in water;
rain: rain, rainy; wind: wind, gust, gale, windy; storm: storm, thunderstorm; storm surge: storm surge, surge;
earthquake: earthquake, tremor; shaking: shaking, shake; landslide: landslide, land slide; freezing: freeze, frost;
erosion: erode; eruption: erupt; explosion: explode; burning: burn; ignition: ignite; melting: melt;
climate change: climate change, global warming; disaster: disaster, catastrophe, tragedy;
outbreak: outbreak, epidemic; soaking: soak, drench; downpour: dumps;
impact: affect, impact, effect; being hit: hit, strike, slam, batter, pound, lash, pummel;
destruction: destroy, devastate, ravage, wreck, ruin, flatten, smash, havoc;
tearing: rips, tore, tear, rip; blowing away: blew, blow; washing away: swept, washed, sweep, wash;
falling: fell, fall, topple, uproot, downed, knocked, knock; breakage: broke, break, snapped, crack;
rupture: burst, rupture; burial: bury; death: kill, die, fatality, casualties, pass away; drowning: drown;
electrocution: electrocuted; injury: injure, hurt, wounded; illness: sick, infect;
going missing: missing, unaccounted, unaccounted for; loss: lose;
suffering: suffer; being stranded: trap, strand, stuck, isolated, cut off;
displacement: displace, homeless, without home; abandonment: abandon;
power outage: outage, power out, power outage, lose power, loose power, without electricity, no electricity;
failure: fail; disruption: disrupt, cripple; closure: close, shut; blockage: block, impassable, inaccessible;
suspension: halt, suspend, grounded; cancellation: cancel; postponement: postpone, reschedule; diversion: divert;
derailment: derail; stalling: stall; accident: accident, crash, collision; traffic jam: jam;
shortage: shortage, run out, no gas, no food, no water; contamination: contaminate, pollute; looting: loot;
rise: rise, spike, soar, swollen, go up; threat: threaten, threat; being overwhelmed: overwhelm;
strengthening: strengthen, intensify, upgraded; weakening: weaken, lose strength; receding: recede;
evacuation: evacuate, flee; rescue: rescue, save, airlift; survival: survive; relief: relief, aid;
help: help, assist, support; donation: donate, contribute, contribution, pledge; fundraising: fundraiser, raise;
collection: collect; volunteering: volunteered, volunteer; deployment: deploy, mobilize; response: respond;
delivery: deliver, distribute, provide; warning: warn, alert, advisory; declaration: declare;
preparation: prepare, brace, preparedness; recovery: recover; rebuilding: rebuild; restoration: restore;
cleanup: cleanup, clean, clean up; reopening: reopen, resume; investigation: investigate
"""


def _type_names() -> dict[str, str]:
    names = {}
    for entry in _TYPES.split(";"):
        name, words = entry.split(":")
        names |= {word.strip(): name.strip() for word in words.split(",")}
    return {form: names.get(entry.event, entry.event) for form, entry in LEXICON.items()} | names


# Each known word or phrase, in lower case, and its type.
TYPE_NAMES = _type_names()

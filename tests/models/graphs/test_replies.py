import pytest

from knockon.models.graphs.adjacency import read_links
from knockon.models.graphs.graph import Pair
from knockon.models.graphs.replies import NextEvent, problem_of, read_chains, read_step
from knockon.models.llm import Reply

PAIR = Pair("drought", "famine")
TWO_CHAINS = [(("drought", "dry soil", "famine"), True), (("drought", "dead herds", "famine"), True)]


@pytest.mark.parametrize(
    "text",
    [
        "drought <step> dry soil <step> famine <chain> drought <step> dead herds <step> famine",
        "<chain>\n<step>drought</step>\n<step>dry soil</step>\n<step>famine</step>\n</chain>\n"
        "<CHAIN><STEP>drought<STEP>dead herds<STEP>famine<end chain><|im_end|>",
        "Here are the chains:\n\n1. drought -> dry soil -> famine\n2. drought → **dead herds** → famine.\n\n"
        "I hope that this helps!",
        "**Chain 1:** drought <step> dry soil <step> famine\r\n**Chain 2:** drought <step> dead herds <step> famine",
        "### Chain 1\n1. drought\n2. dry soil\n3. famine\n\n### Chain 2\n1. drought\n\n2. dead herds\n\n3. famine",
        "Chain A:\n- drought\n- dry soil\n- famine\nChain B:\n- drought\n- dead herds\n- famine\nNote: a guess.",
        "drought\ndry soil\nfamine\n\ndrought\ndead herds\nfamine\n\nThat is all of them.",
        "drought\n↓\ndry soil\n↓\nfamine\n\ndrought\n↓\ndead herds\n↓\nfamine",
        "drought -> dry soil\ndry soil -> famine\ndrought -> dead herds\ndead herds -> famine",
        "drought leads to dry soil, which leads to famine.\ndrought leads to dead herds; this leads to famine",
        "<think>a -> b</think>```text\ndrought => dry soil => famine\ndrought --> dead herds --> famine\n```",
        "a -> b</think>drought <step> dry soil <step> famine\ndrought <step> dead herds <step> famine",
    ],
)
def test_chains_as_models_write_them(text):
    assert read_chains(Reply(text), PAIR) == TWO_CHAINS


def test_good_text_survives_in_a_chain():
    events = (
        "drought",
        "1.5 °C",
        "energy-intensive pumps",
        "CO2 (carbon dioxide)",
        "lime (Ca → CaO)",
        "famine",
    )
    assert read_chains(Reply(" <step> ".join(events)), PAIR) == [(events, True)]


def test_only_the_last_chain_is_cut_off_and_it_loses_its_half_event():
    reply = Reply("drought <step> dry soil <step> famine <chain> drought <step> dead herds <step> fam", "length")
    assert read_chains(reply, PAIR) == [TWO_CHAINS[0], (("drought", "dead herds"), False)]


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        (Reply(""), "empty reply"),
        (Reply("I'm sorry.\nI can't help with that."), "refusal"),
        (Reply("", "content_filter"), "refusal"),
        (Reply("<think>drought -> dry soil -> famine", "length"), "cut off"),
        (Reply("That is a hard question.\nMany things matter."), "unreadable reply"),
        (Reply("<" * 50_000, "length"), "cut off"),
    ],
)
def test_replies_without_an_answer(reply, problem):
    assert read_chains(reply, PAIR) == read_links(reply, PAIR) == []
    assert problem_of(reply) == problem


@pytest.mark.parametrize(
    "text",
    [
        "drought -> dry soil\ndry soil -> famine",
        "drought → dry soil → famine",
        "(drought, dry soil) (dry soil, famine)",
        "Causal graph: (drought, dry soil), (dry soil, famine).",
        "The graph (a small one, I admit) is:\n1. (**drought**, dry soil)\n2. (dry soil, famine)",
        "[('drought', 'dry soil'), ('dry soil', 'famine')]",
        "(initial cause, dry soil)\n(dry soil, final_effect)",
        "(drought -> dry soil) (dry soil -> famine)",
        "drought -> dry soil, dry soil -> famine",
        "drought: [dry soil]\ndry soil: famine",
        "Cause: drought\nEffect: famine\n- drought -> [dry soil]\n- dry soil -> famine",
        "| Cause | Effect |\n|---|---|\n| drought | dry soil |\n| dry soil | famine |",
        '```json\n[["drought", "dry soil"], ["dry soil", "famine"]]\n```',
        '{"nodes": ["a", "b"], "edges": [{"from": "drought", "to": "dry soil"}, ["dry soil", "famine"]]}',
        '{\n"drought": ["dry soil"],\n"dry soil": ["famine"]\n}',
    ],
)
def test_adjacency_lists_as_models_write_them(text):
    assert read_links(Reply(text), PAIR) == [("drought", "dry soil"), ("dry soil", "famine")]


def test_commas_and_brackets_inside_the_events_of_tuples():
    events = ["drought", "heat, dust, and thirst", "CO2 (carbon dioxide, a gas)", "1,000 dead cows", "famine"]
    links = list(zip(events, events[1:], strict=False))  # noqa: RUF007
    assert read_links(Reply(" ".join(f"({a}, {b})" for a, b in links)), PAIR) == links


@pytest.mark.parametrize("text", ["(drought, dry soil) (dry soil, fa", "drought -> dry soil\ndry soil -> fa"])
def test_a_cut_off_link_is_left_out(text):
    assert read_links(Reply(text, "length"), PAIR) == [("drought", "dry soil")]


@pytest.mark.parametrize(
    ("reply", "step"),
    [
        (Reply("\n**Crop failure.**"), NextEvent("Crop failure")),
        (Reply("This leads to crop failure; this leads to famine"), NextEvent("crop failure")),
        (Reply("drought -> dry soil -> crop failure"), NextEvent("crop failure")),
        (Reply("The next event is:\ncrop failure. Plants need water."), NextEvent("crop failure")),
        (Reply("<think>end of chain?</think>crop failure\nend of chain: famine"), NextEvent("crop failure")),
        (Reply("crop failure\nBecause plan", "length"), NextEvent("crop failure")),
        (Reply("Dry soil"), NextEvent("Dry soil")),
        (Reply("crop failure; lost income; hunger"), NextEvent("crop failure")),
        (Reply('"**End of chain:** famine."'), NextEvent("famine", ends=True)),
        (Reply("End of chain."), NextEvent("", ends=True)),
        (Reply("crop fail", "length"), None),
        (Reply("I cannot say."), None),
        (Reply(""), None),
    ],
)
def test_steps(reply, step):
    assert read_step(reply, PAIR, ("drought", "dry soil")) == step

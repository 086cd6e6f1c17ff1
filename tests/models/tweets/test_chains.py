from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from knockon.models.tweets.chains import LONGEST_WAIT, Statement, chains_of, types_of

LINKS = st.lists(st.tuples(st.permutations("abcde"), st.integers(0, 200)), max_size=25)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(LINKS)
def test_every_step_follows_the_one_before_and_no_such_pair_is_missed(links):
    statements = [Statement(str(i), cause, effect, time) for i, ((cause, effect, *_), time) in enumerate(links)]

    def follows(earlier, later):
        return earlier.effect == later.cause and 0 <= later.time - earlier.time <= LONGEST_WAIT

    chains = chains_of(statements, within_posts=False)
    for chain in chains:
        assert len(set(types_of(chain))) == len(chain) + 1
        for earlier, later in pairwise(chain):
            assert all(any(follows(a, b) for a in earlier) for b in later)
            assert all(any(follows(a, b) for b in later) for a in earlier)
    pairs = {
        (a.cause, a.effect, b.effect) for a in statements for b in statements if follows(a, b) and a.cause != b.effect
    }
    if len(chains) < 50:
        assert {tuple(types_of(chain)) for chain in chains if len(chain) == 2} == pairs

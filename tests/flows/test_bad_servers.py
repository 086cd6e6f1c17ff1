"""Against servers that misbehave, no pair that could succeed is lost, and each other one has its reason."""

from tests.fakes.llm_server import DROP, MALFORMED, STALL, FakeServer, Fault, reject_as_a_hosted_reasoning_model
from tests.project import PAIRS

HOPELESS = {"asthma": Fault(500, "engine on fire"), "blackouts": MALFORMED}


def hopeless(body):
    return next((fault for effect, fault in HOPELESS.items() if effect in body["messages"][-1]["content"]), None)


def test_passing_faults_cost_nothing_and_lasting_ones_only_their_pair(project):
    passing = [Fault(429, headers={"Retry-After": "1"}), Fault(503), STALL, DROP, MALFORMED]
    with (
        FakeServer(faults=passing) as flaky,
        FakeServer(fault=reject_as_a_hosted_reasoning_model, tokenizer=None) as hosted,
        FakeServer(fault=hopeless) as broken,
    ):
        project.serve("flaky", flaky, timeout_seconds=2)
        project.serve("hosted", hosted)
        project.serve("broken", broken, retries=1)
        project.settings["graphs"] = [
            {"models": ["flaky", "hosted", "broken"]},
            {"models": ["hosted"], "method": "mcts", "iterations": 1},
        ]
        assert "Token bans cannot be applied" in project.run(expect=1).err

    assert project.sql("SELECT model, method, count(*) FROM graph_metrics GROUP BY ALL ORDER BY ALL") == [
        ("broken", "chains", len(PAIRS) - len(HOPELESS)),
        ("flaky", "chains", len(PAIRS)),
        ("hosted", "chains", len(PAIRS)),
        ("hosted", "mcts", len(PAIRS)),
    ]
    reasons = dict(project.sql("SELECT effect, reason FROM pair_failures JOIN pairs USING (pair_id) WHERE will_retry"))
    assert reasons.keys() == HOPELESS.keys()
    assert "engine on fire" in reasons["asthma"]
    assert "malformed" in reasons["blackouts"]
    assert project.sql("SELECT bans_applied FROM setups WHERE method = 'mcts'") == [(False,)]

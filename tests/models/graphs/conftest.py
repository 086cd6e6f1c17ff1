import json

import pytest

from knockon.models.graphs.graph import Chain, Draft, Pair


@pytest.fixture(scope="session")
def recorded(shared_data):
    """The published chains, as {(dataset, model): {pair id: (pair, draft)}}."""
    files = {}
    for path in sorted((shared_data / "polaris").glob("*.jsonl")):
        dataset, model = path.stem.split("_full_with_chains_")
        pairs = files[dataset.lower(), model] = {}
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            chains = []
            for chain in row.get("all_causal_chains", []):
                links = chain["causal_relations"]
                events = (*(link["cause"] for link in links), *(link["effect"] for link in links[-1:]))
                if links:
                    chains.append(Chain(events, (model,) * len(links)))
            pair = Pair(row["Aggregated_cause v2.0"], row["Aggregated_effect v2.0"])
            pairs[row["custom_id"]] = pair, Draft(tuple(chains))
    return files

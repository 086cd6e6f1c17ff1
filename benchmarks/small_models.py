"""Every method and both kinds of crowd with real SmolLM2 models, on the first PolarIs4CAUS pairs."""

import argparse
import sys
from pathlib import Path

import tomli_w

from knockon.cli.main import main as knockon

PAIRS = 10
ITERATIONS = 3

COVERAGE = """
SELECT method, model, crowd, count(graph_id) AS graphs, round(avg(nodes), 1) AS nodes, round(avg(edges), 1) AS edges,
    round(avg(longest_path), 1) AS longest_path
FROM setups LEFT JOIN (SELECT experiment, setup_id, graph_id, nodes, edges, longest_path FROM graph_metrics)
    USING (experiment, setup_id)
WHERE experiment = 'small-models'
GROUP BY ALL ORDER BY method, crowd NULLS FIRST, model DESC
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("polaris", type=Path, help="the folder of the published PolarIs chains")
    parser.add_argument("home", type=Path, help="a workspace")
    options = parser.parse_args()
    everyone = ["1.7B", "360M", "both"]
    experiment = {
        "pairs": {
            "polaris4": {
                "path": str(options.polaris.resolve() / "Polaris4_full_with_chains_gpt4o.jsonl"),
                "limit": PAIRS,
            }
        },
        "models": {size: {"name": f"HuggingFaceTB/SmolLM2-{size}-Instruct"} for size in everyone[:2]},
        "crowds": {"both": everyone[:2]},
        "graphs": [
            {"method": "end_to_end", "models": everyone},
            {"method": "chains", "models": everyone},
            {"method": "mcts", "iterations": ITERATIONS, "models": everyone},
            {"method": "mcts", "iterations": ITERATIONS, "models": ["both"], "crowd": "collaborative"},
        ],
    }
    options.home.mkdir(parents=True, exist_ok=True)
    file = options.home / "small-models.toml"
    file.write_text(tomli_w.dumps(experiment))
    return knockon(["run", str(file), "--home", str(options.home)]) or knockon(
        ["sql", COVERAGE, "--home", str(options.home)]
    )


if __name__ == "__main__":
    sys.exit(main())

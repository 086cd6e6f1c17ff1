"""Sends prompts.jsonl through datatrove, with its checkpoints on. Arguments: the API's root, the concurrency."""

import json
import sys
from pathlib import Path

from datatrove.data import Document
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.inference.run_inference import InferenceConfig, InferenceRunner
from datatrove.pipeline.writers import JsonlWriter


async def answer(document, generate):
    return await generate({"messages": json.loads(document.text), "temperature": 0.6, "top_p": 0.6, "max_tokens": 4096})


if __name__ == "__main__":
    url, concurrency = sys.argv[1], int(sys.argv[2])
    prompts = map(json.loads, Path("prompts.jsonl").read_text().splitlines())
    config = InferenceConfig(
        server_type="endpoint",
        model_name_or_path="loopback",
        endpoint_url=url.removesuffix("/v1"),
        max_concurrent_generations=concurrency,
    )
    writer = JsonlWriter("output", output_filename="${rank}_${chunk_index}.jsonl", compression=None)
    steps = [
        [Document(text=json.dumps(prompt["messages"]), id=prompt["id"]) for prompt in prompts],
        InferenceRunner(answer, config, writer, checkpoints_local_dir="checkpoints"),
    ]
    LocalPipelineExecutor(steps, tasks=1, logging_dir="logs").run()

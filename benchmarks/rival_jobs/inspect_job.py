"""Sends prompts.jsonl through Inspect, as a resumable eval set. Arguments: the API's root, the concurrency."""

import json
import os
import sys
from pathlib import Path

from inspect_ai import Task, eval_set
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageAssistant, ChatMessageSystem, ChatMessageUser
from inspect_ai.solver import generate

ROLES = {"system": ChatMessageSystem, "user": ChatMessageUser, "assistant": ChatMessageAssistant}

if __name__ == "__main__":
    url, concurrency = sys.argv[1], int(sys.argv[2])
    os.environ |= {"LOCAL_BASE_URL": url, "LOCAL_API_KEY": "none"}
    samples = [
        Sample([ROLES[message["role"]](content=message["content"]) for message in prompt["messages"]], id=prompt["id"])
        for prompt in map(json.loads, Path("prompts.jsonl").read_text().splitlines())
    ]
    succeeded, _ = eval_set(
        Task(samples, solver=generate(), name="chains"),
        log_dir="logs",
        model="openai-api/local/loopback",
        max_connections=concurrency,
        temperature=0.6,
        top_p=0.6,
        max_tokens=4096,
        display="none",
        log_realtime=False,
    )
    sys.exit(not succeeded)

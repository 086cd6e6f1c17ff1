import argparse

from ...adapters.llm.vllm import install_vllm
from ..terminal import say


def run(_: argparse.Namespace) -> int:
    say(f'vLLM is installed at {install_vllm()}. Models with serve = "vllm" will use it.')
    return 0

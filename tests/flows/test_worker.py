import platform
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from prefect.logging import disable_run_logger

from knockon.flows.worker import Placement, _whole_machine

pytestmark = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")


def test_a_models_task_hands_back_the_memory_that_it_freed():
    import torch

    def task():
        with disable_run_logger(), _whole_machine(Placement("", has_machine=True, has_gpu=False, device="cpu")):
            blocks = [b"x" * 60_000 for _ in range(10_000)]
            # What outlives the task lies between the freed blocks.
            kept, blocks = blocks[::500], None
            held = psutil.Process().memory_info().rss
        return kept, held - psutil.Process().memory_info().rss

    threads = torch.get_num_threads()
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(task).result()[1] > 300e6
    torch.set_num_threads(threads)

"""The ways to build a graph, as the experiment file, the tables and the commands name them."""

from typing import Literal

Method = Literal["end_to_end", "chains", "mcts"]
Mode = Literal["clean", "paper"]
Device = Literal["auto", "cpu", "cuda"]

"""Each public data set's pinned source, checksums, terms and citation."""

from dataclasses import dataclass
from pathlib import Path

from ...labels import source_checksums

HOST = "https://github.com"


@dataclass(frozen=True)
class Download:
    saved_as: str
    sha256: str
    # Within the repository. With none, the corpus's files are taken from the whole repository's archive.
    path: str | None = None

    @property
    def is_archive(self) -> bool:
        return self.path is None


@dataclass(frozen=True)
class DataSet:
    title: str
    repository: str
    commit: str
    downloads: tuple[Download, ...]
    terms: str
    citation: str

    def url(self, download: Download, host: str) -> str:
        place = f"archive/{self.commit}.tar.gz" if download.is_archive else f"raw/{self.commit}/{download.path}"
        return f"{host.rstrip('/')}/{self.repository}/{place}"


# By the set's number and the model that wrote the chains.
_POLARIS_CHECKSUMS = {
    (3, "deepseek_r1"): "515c34440d686e45500e86136a13a1bcd10c0f4b221d93fbd3fb9812dfc75916",
    (3, "gpt4o"): "e0f87ea2d905853b8296447582341d57363ad7092251ca1f501205ad96085c49",
    (3, "llama31_nemotron"): "73eedbaabe00418af8924eb87b5b17b2526256834cec1e0faa8892399a47bf90",
    (3, "llama_3_70b"): "7a6c1a53b417ef77b7877d90cca08e7ece454e74dbe7bea9daaf1a04e09fb38f",
    (3, "mistral_nemo"): "e3de38bd2d95b79fbb176cc0252b751c5ab449b101c899880cdd46066796cdad",
    (3, "mixtral"): "1c54b9c1561f23407a978428c2b83afb0fd58d90efe9f1aef90583f221296d78",
    (3, "o1-mini"): "b51e63e07624881d86b091abf3cbbb41ac88d06b2d2dc08ecb7bfeffab9d9294",
    (3, "o1"): "da206daab6cf1c3b6aa8906024c718cc0e47bdaa4dcd6db5da00a1396c4db79f",
    (3, "phi_4-mini"): "9a444a8be9bd3098e6d4872f516c97a5748f9046fbdc87a2c8fb215be3a6baaa",
    (4, "deepseek_r1"): "dbf3f14e75073098a3f85a6eaa580a65ecbfa1e30e771d5b22fb13e6dd42a2f8",
    (4, "gpt4o"): "bd5763804849d04dab9083bc773df16c4c7686556784b3bc63f28c0d61138b42",
    (4, "llama31_nemotron"): "7e7738a9eda76f46e3cb3caa2ed9b258953d2d68339cfab44b0491d5860cf164",
    (4, "llama_3_70b"): "09fb0385d27fdadcfc20473f9ea89f0807b2cfec4109fa4c47e829538cb33361",
    (4, "mistral_nemo"): "a095af4a7f6febbae72479a4a2f841f974df2a829be1cf734a2bb8521d5a565b",
    (4, "mixtral"): "b257016163173ec6cc7c29aa0613d454e081803f23a289196807783f790998e2",
    (4, "o1-mini"): "6207ae6c194069abbcf1fa7945078f0f20b0056322cd9ce88dd1753f291d6435",
    (4, "o1"): "b21a4f3f9ea03e260e8f7aa3e06caffea663e8d1bfd5625fe82bd86c0b1cc709",
    (4, "phi_4-mini"): "f819c8faf55037312b7f42439dfa3f8145e4aa61b86c35fdb0c8d64b2914d7cb",
}


def _chains(number: int, model: str) -> Download:
    name = f"Polaris{number}_full_with_chains_{model}.jsonl"
    return Download(f"polaris/{name}", _POLARIS_CHECKSUMS[number, model], f"Chains/Polaris{number}_chains/{name}")


def _labelled_texts(repository: str) -> tuple[Download, ...]:
    """Only the files of the reader's training disasters, laid out as in a clone."""
    files = {path: checksum for path, checksum in source_checksums().items() if path.startswith(f"{repository}/")}
    return tuple(Download(path, checksum, path.partition("/")[2]) for path, checksum in files.items())


def _chapters() -> tuple[Download, ...]:
    lines = Path(__file__).with_name("ipcc-ar6.sha256").read_text().splitlines()
    return tuple(
        Download(f"ipcc-ar6/{chapter}.html", checksum, f"cleaned_content/{chapter}/html_with_ids.html")
        for checksum, chapter in map(str.split, lines)
    )


_SHARE_ALIKE = "CC BY-SA 4.0 (https://creativecommons.org/licenses/by-sa/4.0/): give credit, and share alike."

DATA_SETS = {
    "polaris": DataSet(
        title="PolarIs3CAUS and PolarIs4CAUS, with nine LLMs' chains",
        repository="laallein/implicit-causal-chain-discovery",
        commit="f662bfb178ba039753601bd3f83a06b6dcb4f8ab",
        downloads=tuple(_chains(*key) for key in _POLARIS_CHECKSUMS),
        terms=f"{_SHARE_ALIKE} The paper limits the pairs to research, so ask the authors before any other use.",
        citation="Pineda and Allein (2025), PolarIs3CAUS and PolarIs4CAUS, version 1.0. For the chains: Allein, "
        "Pineda-Castañeda, Rocci and Moens (2025), Mechanistic Causal Reasoning in LLMs: Diagnostic Insights from "
        "Implicit Causal Chain Inference in Climate Discourse.",
    ),
    "ipcc": DataSet(
        title="ClimateCause, causal statements from IPCC reports",
        repository="laallein/ClimateCause",
        commit="489d5f07b29dd01f2c5985126503a0a93f27287b",
        downloads=(
            Download(
                "ipcc/Full_IPCC_DATASET.xlsx",
                "f444850e51e22b1cc4f95e27f8a535a3cc8db70377f01cc5dd263740e5462f1b",
                "Data/Full_IPCC_DATASET.xlsx",
            ),
        ),
        terms=_SHARE_ALIKE,
        citation="Allein, Pineda-Castañeda, Rocci and Moens (2026), ClimateCause: Complex and Implicit Causal "
        "Structures in Climate Change Reports. Findings of ACL 2026.",
    ),
    "ipcc-ar6": DataSet(
        title="The 47 chapters of the IPCC's Sixth Assessment Report, as semanticClimate marked them up",
        repository="semanticClimate/ipcc",
        commit="2e39bf5303efa821b00cc201d5bfa627c52f60f6",
        downloads=_chapters(),
        terms="The text is the IPCC's copyright (https://www.ipcc.ch/copyright/). This copy is for your own, "
        "non-commercial use. Do not pass it on, nor the statements mined from it, which workspaces, reports and "
        "exports hold. Ask the IPCC for any other use.",
        citation="IPCC (2021, 2022), Climate Change 2021: The Physical Science Basis; Climate Change 2022: Impacts, "
        "Adaptation and Vulnerability; Climate Change 2022: Mitigation of Climate Change. Cambridge University Press.",
    ),
    "hazard-profiles": DataSet(
        title="The Hazard Information Profiles of 2025: 281 hazards, with their causes and effects",
        repository="khawkins98/hips-multihazard",
        commit="e329572e1c6a8042bb928f1adf7cb91ab0ba6694",
        downloads=(
            Download(
                "hazard-profiles.json",
                "609c6c491240d37c9204e3e6479bc9f080be42f41463494c8611557d4787597e",
                "public/data/hips.json",
            ),
        ),
        terms="CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/): give credit.",
        citation="UNDRR and the International Science Council (2025), Hazard Information Profiles.",
    ),
    "eventstoryline": DataSet(
        title="EventStoryLine v0.9, news with causal links labelled by people",
        repository="tommasoc80/EventStoryLine",
        commit="46edefee5e82e0917b823abe0a18bf8c7770f15c",
        downloads=(
            Download("eventstoryline.tar.gz", "d3b46a19bbe55886ee0db0ddce424fb576723ac444b3c25e83fb79982d128cfc"),
        ),
        terms="CC BY 3.0 (https://creativecommons.org/licenses/by/3.0/): give credit. The archive holds the licence.",
        citation="Caselli and Vossen (2017), The Event StoryLine Corpus: A New Benchmark for Causal and Temporal "
        "Relation Extraction. Proceedings of the Events and Stories in the News Workshop, pages 77 to 86.",
    ),
    "crisislex": DataSet(
        title="CrisisLexT6 and CrisisLexT26, tweets of disasters in 2012 and 2013",
        repository="sajao/CrisisLex",
        commit="d67cddd51131dbb28842209014f67cffe359ff42",
        downloads=_labelled_texts("CrisisLex"),
        terms="The MIT licence. The tweets remain their authors'.",
        citation="Olteanu, Castillo, Diaz and Vieweg (2014), CrisisLex: A Lexicon for Collecting and Filtering "
        "Microblogged Communications in Crises. ICWSM. Olteanu, Vieweg and Castillo (2015), What to Expect When the "
        "Unexpected Happens: Social Media Communications Across Crises. CSCW.",
    ),
    "idrisi": DataSet(
        title="IDRISI, tweets of disasters with place names labelled by people",
        repository="rsuwaileh/IDRISI",
        commit="3dfd62d867b23b7143999ffb29fe137d6ca5989b",
        downloads=_labelled_texts("IDRISI"),
        terms="CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/): give credit.",
        citation="Suwaileh, Elsayed and Imran (2023), IDRISI-RE: A generalizable dataset with benchmarks for location "
        "mention recognition on disaster tweets. Information Processing & Management 60(3). "
        "For the Arabic tweets, the same authors' IDRISI-RA (2023).",
    ),
}

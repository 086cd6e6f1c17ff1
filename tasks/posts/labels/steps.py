"""Plans a corpus's labelling: the LLM's labels, then the corpus with those and the corrections in it.

A plan also needs `calls.call_steps` of all its steps, once, to publish their calls in `llm_calls`.
"""

from dataclasses import asdict, replace

from ....adapters.lake.fingerprint import file_fingerprint, fingerprint
from ....adapters.lake.workspace import Workspace
from ....adapters.llm.calls import CallStore
from ....adapters.llm.identities import Identities
from ....data_contracts.experiment.experiment import Experiment
from ....data_contracts.experiment.labels import LabellerSpec
from ....data_contracts.experiment.tweets import CorpusSpec
from ....data_contracts.tables.catalog import INPUT_TABLES
from ....data_contracts.tables.labels import LABEL_REQUESTS, LABELLERS, TWEET_LABELS
from ....models.tweets.labelling import labelling_request
from ...calls import live_model
from ...step import Step, deferred
from .figure3 import MODEL_LABELLED_FILE
from .labeller import label_sample
from .sampling import write_sample


def labelling_steps(
    corpus: str, spec: CorpusSpec, ingest: Step, experiment: Experiment, workspace: Workspace, identities: Identities
) -> list[Step]:
    """In running order. The last one's folder stands in for that of `ingest`, and does not itself publish `tweets`."""
    if not spec.labeller and not spec.corrections:
        return []
    asking = [_labeller(corpus, spec.labeller, ingest, experiment, workspace, identities)] if spec.labeller else []
    merging = Step(
        workspace.lake,
        "labels",
        version=1,
        subject=f"corpus {corpus}",
        inputs={"corrections": [(path.name, file_fingerprint(path)) for path in spec.corrections]},
        work=deferred(
            ".tasks.posts.labels.merging.merge_labels",
            ingest.folder,
            asking[0].folder if asking else None,
            spec.corrections,
        ),
        needs=(ingest, *asking),
        tables=(TWEET_LABELS.name, *(INPUT_TABLES if spec.corrections else ())),
        constants={"corpus": corpus, "source": f"corpora.{corpus}.corrections"},
    )
    return [*asking, merging]


def _labeller(
    corpus: str, spec: LabellerSpec, ingest: Step, experiment: Experiment, workspace: Workspace, identities: Identities
) -> Step:
    model = live_model(spec.model, f"corpora.{corpus}.labeller", experiment, identities)
    sample = Step(
        workspace.lake,
        "label_samples",
        1,
        f"sample of corpus {corpus}",
        {"tweets to label": spec.tweets},
        write_sample,
        (spec.tweets, ingest),
    )
    step = Step(
        workspace.lake,
        LABEL_REQUESTS.name,
        version=1,
        subject=f"corpus {corpus}",
        inputs={
            "model": model.identity.key,
            "prompt": fingerprint(asdict(labelling_request("any tweet"))),
            "tweets to label": spec.tweets,
        },
        work=label_sample,
        arguments=(model, CallStore(workspace.calls), sample),
        asks=(model,),
        tables=(LABEL_REQUESTS.name, LABELLERS.name),
        calls=spec.tweets,
        uses_model=model.spec.kind == "embedded",
        gpus=model.spec.gpus if model.spec.kind == "vllm" else 0,
    )
    file = (step.folder / MODEL_LABELLED_FILE).relative_to(workspace.root).as_posix()
    return replace(step, constants={"corpus": corpus, "model": spec.model, "file": file})

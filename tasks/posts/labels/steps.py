"""Plans a corpus's labelling: the LLM's labels, then the corpus with those and the corrections in it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace

from ....adapters.lake.fingerprint import fingerprint
from ....adapters.lake.user_files import user_files
from ....adapters.lake.workspace import Workspace
from ....adapters.llm.calls import CallStore
from ....adapters.llm.identities import Identities
from ....data_contracts.experiment.experiment import Experiment
from ....data_contracts.experiment.labels import LabellerSpec
from ....data_contracts.tables.catalog import INPUT_TABLES
from ....data_contracts.tables.labels import LABEL_REQUESTS, LABELLERS, REVIEW_ANSWERS, TWEET_LABELS
from ....models.tweets.labelling import labelling_request
from ...calls import live_model
from ...inputs.posts import Posts
from ...step import Step, Unkeyed
from ..publishing import publishing_steps
from .contents import by_content, read_contents
from .figure3 import MODEL_LABELLED_FILE
from .frames import EVENTS_FILE, LINKS_FILE
from .labeller import label_sample
from .merging import merge_labels, relabel_day
from .sampling import write_sample


@dataclass(frozen=True)
class Labelling:
    # These publish `tweets`, by day.
    published: Mapping[str, Step]
    # These publish who labelled them.
    steps: list[Step]
    # As in `Posts`, with every label in them.
    days: Mapping[str, Step]
    labelled: Step


def label_posts(posts: Posts, experiment: Experiment, workspace: Workspace, identities: Identities) -> Labelling:
    corpus, spec = posts.name, experiment.corpora[posts.name]
    if not spec.labeller and not spec.corrections:
        return Labelling(publishing_steps(posts, posts.days), [], posts.days, posts.labelled)
    asking = spec.labeller and _labeller(posts, spec.labeller, experiment, workspace, identities)
    merging = Step(
        workspace.lake,
        "labels",
        version=4,
        subject=f"corpus {corpus}",
        inputs={
            "corrections": [(path.name, user_files(workspace.lake).fingerprint(path)) for path in spec.corrections]
        },
        work=merge_labels,
        arguments=(posts.labelled, dict(posts.days), asking, spec.corrections),
        title=f"merge the labels of {corpus}",
        tables=(*INPUT_TABLES, REVIEW_ANSWERS.name) if spec.corrections else (),
        constants={"corpus": corpus, "source": f"corpora.{corpus}.corrections"},
        shapes_plan=True,
    )
    labelled = by_content(merging, "labelled", "merged_labels", ("tweets", EVENTS_FILE, LINKS_FILE, "topics"))
    sources = by_content(merging, "sources", TWEET_LABELS.name, (TWEET_LABELS.name,))
    sources = replace(sources, tables=(TWEET_LABELS.name,), constants={"corpus": corpus})
    contents = read_contents(merging)
    days = dict(posts.days)
    for name, day in posts.days.items():
        if not contents or f"day {name}" in contents:
            inputs = {"labels": contents.get(f"day {name}")}
            step = Step(day.lake, "labelled_days", 1, merging.subject, inputs, relabel_day, (day, Unkeyed(merging)))
            days[name] = replace(step, title=f"mark the labelled tweets of {corpus}", partition=name)
    # Should the labelling fail, the tweets can be published as they came.
    return Labelling(publishing_steps(posts, days if contents else posts.days), [merging, sources], days, labelled)


def _labeller(
    posts: Posts, spec: LabellerSpec, experiment: Experiment, workspace: Workspace, identities: Identities
) -> Step:
    corpus = posts.name
    model = live_model(spec.model, f"corpora.{corpus}.labeller", experiment, identities)
    sampling = Step(
        workspace.lake,
        "label_sampling",
        version=1,
        subject=f"corpus {corpus}",
        inputs={"tweets to label": spec.tweets},
        work=write_sample,
        arguments=(spec.tweets, list(posts.days.values())),
        title=f"sample {corpus} for labelling",
        shapes_plan=True,
    )
    step = Step(
        workspace.lake,
        LABEL_REQUESTS.name,
        version=3,
        subject=f"corpus {corpus}",
        inputs={
            "model": model.identity.key,
            "prompt": fingerprint(asdict(labelling_request("any tweet"))),
            "tweets to label": spec.tweets,
        },
        work=label_sample,
        arguments=(model, CallStore(workspace.calls), by_content(sampling, "sample", "label_samples", ("tweets",))),
        title=f"label {corpus} with {spec.model}",
        asks=(model,),
        tables=(LABEL_REQUESTS.name, LABELLERS.name),
        calls=spec.tweets,
    )
    file = (step.folder / MODEL_LABELLED_FILE).relative_to(workspace.root).as_posix()
    return replace(step, constants={"corpus": corpus, "model": spec.model, "file": file})

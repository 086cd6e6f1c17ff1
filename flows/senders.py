"""The threads in which Prefect sends a process's task states and logs to its server."""

import asyncio
from typing import cast

from distributed import Worker
from prefect.events.clients import EventsClient, PrefectEventsClient
from prefect.events.worker import EventsWorker, emit_events_to_cloud
from prefect.logging.handlers import APILogWorker
from prefect.settings import get_current_settings

_SEND_SECONDS = 5
_prefects_sender = EventsWorker.instance


def keep_a_sender_for_each_server() -> None:
    """Prefect keeps one a process, so a worker that outlasts its runs would report them all to the first's server."""
    EventsWorker.instance = classmethod(_sender)  # pyright: ignore[reportAttributeAccessIssue]


def _sender(cls: type[EventsWorker], client_type: type[EventsClient] | None = None) -> EventsWorker:
    url = get_current_settings().api.url
    if client_type or cls._client_override or not url or emit_events_to_cloud():
        return _prefects_sender(client_type)
    return cast(EventsWorker, super(EventsWorker, cls).instance(PrefectEventsClient, (("api_url", url),)))


async def close_senders() -> None:
    """They first send what they hold. Whatever is logged later opens new ones."""
    for sender in (EventsWorker, APILogWorker):
        await asyncio.to_thread(sender.drain_all, timeout=_SEND_SECONDS)


async def close_senders_if_idle(dask_worker: Worker) -> None:
    """A busy worker is using them for another run."""
    if not dask_worker.state.executing_count:
        await close_senders()

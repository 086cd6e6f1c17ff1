"""A loopback server that speaks the OpenAI chat API as vLLM does, with made-up answers and scripted faults.

In a test: `with FakeServer() as server:`. On its own: `python -m tests.fakes.llm_server --slots 64`, which
prints its address; GET /stats gives its counts, and DELETE /stats resets them.
"""

import argparse
import asyncio
import json
import signal
import threading
import time
from collections import deque
from dataclasses import asdict, dataclass, field

from aiohttp import web

from .answers import PROBE_QUESTION, plausible_answer, tokenize


@dataclass(frozen=True)
class Fault:
    """What to do in place of answering: an error, a raw body, a stall or a dropped connection."""

    status: int = 500
    message: str = "scripted fault"
    param: str | None = None
    code: str | None = None
    headers: dict = field(default_factory=dict)
    raw: bytes | None = None
    stall: bool = False
    drop: bool = False


STALL = Fault(stall=True)
DROP = Fault(drop=True)
MALFORMED = Fault(200, raw=b'{"choices": [{"message": {"content": "cut o')


def reject_as_a_hosted_reasoning_model(body):
    """A `fault` that names one offence at a time, as such hosts do."""
    if "max_tokens" in body:
        message = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
        return Fault(400, message, "max_tokens", "unsupported_parameter")
    for name in ("temperature", "top_p", "logit_bias", "stop"):
        if name in body:
            return Fault(400, f"Unsupported parameter: '{name}'.", name, "unsupported_parameter")
    if body["messages"][0]["role"] == "system":
        message = "Unsupported value: 'messages[0].role' does not support 'system'."
        return Fault(400, message, "messages[0].role", "unsupported_value")
    return None


@dataclass
class Stats:
    """Of chat requests, probes and faults included. Times are seconds since 1970."""

    requests: int = 0
    busy_slot_seconds: float = 0.0
    first_request_at: float | None = None
    last_request_at: float | None = None
    last_reply_at: float | None = None
    peak_concurrency: int = 0  # requests held at once, those waiting for a slot included
    tokenize_requests: int = 0


class FakeServer:
    """Every argument is also an attribute, which a test may change while the server runs.

    answer: body -> the reply's text (or None), or a whole `message` as a dict, which may set `finish_reason`.
    fault: body -> a Fault, or None to answer. `faults` is a queue of them, used up first.
    models: the names served; None serves any.
    served_model, root: the model that replies name, and the weights that /models does.
    reasoning: a text that the model writes before each answer, marks included. It counts against `max_tokens`.
    tells_stops: whether a reply says, as vLLM's do, which stop string ended it.
    tokenizer: "vllm", "llama.cpp", or None for no /tokenize.

    `requests` holds the body of each chat request, and `probes` those of the client's trial requests.
    """

    def __init__(
        self,
        *,
        answer=plausible_answer,
        fault=None,
        faults=(),
        latency=0.0,
        slots=4096,
        models=None,
        served_model=None,
        root=None,
        reasoning="",
        tells_stops=True,
        api_key=None,
        tokenizer="vllm",
        honours_bans=True,
        max_model_len=None,
        port=0,
        socket=None,
        owned_by=None,
        keeps_requests=True,
    ):
        self.answer, self.fault, self.faults = answer, fault, deque(faults)
        self.latency, self.slots = latency, slots
        self.models, self.served_model, self.api_key = models, served_model, api_key
        self.tokenizer, self.honours_bans, self.max_model_len = tokenizer, honours_bans, max_model_len
        self.root, self.reasoning, self.tells_stops = root, reasoning, tells_stops
        self.port, self.keeps_requests = port, keeps_requests
        self.socket, self.owned_by = socket, owned_by
        self.healthy = True
        self.requests, self.probes, self.headers = [], [], []
        self.stats = Stats()
        self._held = 0
        self._thread = None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/v1"

    @property
    def peak_concurrency(self):
        return self.stats.peak_concurrency

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def start(self):
        """Starts on a free port, or after `stop` on the same port as before."""
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._listen(), self._loop).result()
        return self

    def stop(self):
        """Drops the requests in flight, as a crash would."""
        if self._thread is not None:
            asyncio.run_coroutine_threadsafe(self._hang_up(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()
            self._thread = None

    def restart(self, downtime=0.0):
        self.stop()
        time.sleep(downtime)
        self.start()

    def reset(self):
        self.requests, self.probes, self.headers, self.stats = [], [], [], Stats()

    async def _listen(self):
        self._slots = asyncio.Semaphore(self.slots)
        self._runner = web.ServerRunner(web.Server(self._route, access_log=None, handler_cancellation=True))
        await self._runner.setup()
        if self.socket:
            await web.UnixSite(self._runner, self.socket, backlog=4096).start()
            return
        await web.TCPSite(self._runner, "127.0.0.1", self.port, backlog=4096).start()
        self.port = self._runner.addresses[0][1]

    async def _hang_up(self):
        for site in self._runner.sites:
            await site.stop()
        await asyncio.sleep(0.01)  # lets connections that were just accepted appear
        for connection in self._runner.server.connections:
            connection.force_close()
        await self._runner.cleanup()

    async def _route(self, request):
        if self.keeps_requests:
            self.headers.append(dict(request.headers))
        given_key = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.api_key and request.path.startswith("/v1") and given_key != self.api_key:
            return _error(Fault(401, f"Incorrect API key provided: {given_key}", code="invalid_api_key"))
        match request.method, request.path:
            case "POST", "/v1/chat/completions":
                return await self._hold(request, json.loads(await request.read()))
            case "POST", "/tokenize" if self.tokenizer:
                self.stats.tokenize_requests += 1
                text = json.loads(await request.read()).get("prompt" if self.tokenizer == "vllm" else "content")
                return web.json_response({"tokens": tokenize(text or "")})
            case "GET", "/v1/models":
                shown = {"root": self.root, "max_model_len": self.max_model_len, "owned_by": self.owned_by}
                listed = [{"id": name, **shown} for name in self.models or ()]
                return web.json_response({"object": "list", "data": listed})
            case "GET", "/health":
                return web.Response(status=200 if self.healthy else 503)
            case "GET", "/stats":
                return web.json_response({**asdict(self.stats), "slots": self.slots})
            case "DELETE", "/stats":
                self.reset()
                return web.json_response({})
        return _error(Fault(404, "Not Found"))

    async def _hold(self, request, body):
        stats = self.stats
        stats.requests += 1
        stats.last_request_at = time.time()
        stats.first_request_at = stats.first_request_at or stats.last_request_at
        is_probe = body["messages"][-1]["content"] == PROBE_QUESTION
        if self.keeps_requests:
            (self.probes if is_probe else self.requests).append(body)
        self._held += 1
        stats.peak_concurrency = max(stats.peak_concurrency, self._held)
        try:
            fault = self._refusal(body) or (self.faults.popleft() if self.faults and not is_probe else None)
            if fault := fault or (self.fault and self.fault(body)):
                if fault.stall:
                    await asyncio.Event().wait()
                if fault.drop:
                    request.transport.abort()
                return _error(fault)
            async with self._slots:
                await asyncio.sleep(self.latency)
                # The nominal time: a late timer must not make the server look busier.
                stats.busy_slot_seconds += self.latency
            stats.last_reply_at = time.time()
            return web.json_response(self._completion(body, plausible_answer if is_probe else self.answer))
        finally:
            self._held -= 1

    def _refusal(self, body):
        if self.models is not None and body["model"] not in self.models:
            return Fault(404, f"The model `{body['model']}` does not exist.", "model")
        if len(body.get("logit_bias", ())) > 1024 or len(body.get("stop", ())) > 4:
            return Fault(400, "A list in the request has more entries than it may.")
        if self.max_model_len and _prompt_tokens(body) + body.get("max_tokens", 1) > self.max_model_len:
            return Fault(400, f"This model's maximum context length is {self.max_model_len} tokens.")
        return None

    def _completion(self, body, answer):
        reply = answer(body if self.honours_bans else {**body, "logit_bias": {}})
        message = dict(reply) if isinstance(reply, dict) else {"content": reply}
        ending = {"finish_reason": message.pop("finish_reason", "stop"), "stop_reason": None}
        limit = 4 * body.get("max_tokens", 2**20)
        if self.reasoning and len(text := self.reasoning + message["content"]) > limit:
            message["content"], ending["finish_reason"] = text[:limit], "length"
        elif self.reasoning:
            message["content"] = text
        for stop in body.get("stop", ()) if isinstance(message.get("content"), str) else ():
            if stop in message["content"]:
                message["content"] = message["content"].partition(stop)[0]
                ending = {"finish_reason": "stop", "stop_reason": stop}
        if not self.tells_stops:
            del ending["stop_reason"]
        used = {
            "prompt_tokens": _prompt_tokens(body),
            "completion_tokens": len(str(message.get("content"))) // 4 + 1,
        }
        return {
            "id": "chatcmpl-fake",
            "object": "chat.completion",
            "created": int(time.time()),
            "model": self.served_model or body["model"],
            "choices": [{"index": 0, "message": {"role": "assistant", **message}, **ending}],
            "usage": {**used, "total_tokens": sum(used.values())},
        }


def _prompt_tokens(body):
    return sum(len(message["content"]) for message in body["messages"]) // 4 + 1


def _error(fault):
    details = {"message": fault.message, "type": "error", "param": fault.param, "code": fault.code}
    body = json.dumps({"error": details}).encode() if fault.raw is None else fault.raw
    return web.Response(status=fault.status, body=body, headers=fault.headers, content_type="application/json")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slots", type=int, default=64)
    parser.add_argument("--latency", type=float, default=0.2, help="seconds a request holds its slot")
    parser.add_argument("--port", type=int, default=0)
    stops = {signal.SIGINT, signal.SIGTERM}
    signal.pthread_sigmask(signal.SIG_BLOCK, stops)
    with FakeServer(**vars(parser.parse_args()), keeps_requests=False) as server:
        print(server.url, flush=True)
        signal.sigwait(stops)


if __name__ == "__main__":
    main()

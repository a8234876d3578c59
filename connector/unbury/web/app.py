"""The routes. docs/server.md describes them."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from fastapi import FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import HTMLResponse
from opensearchpy import exceptions
from starlette.exceptions import HTTPException

from unbury.core.clustering import cluster
from unbury.errors import InputError, UnburyError
from unbury.opensearch.mappings import Json
from unbury.web.carrot2 import request as protocol, schema
from unbury.web.carrot2.filter_path import check_filter_path, filtered
from unbury.web.carrot2.reply import search_with_clusters
from unbury.web.engine import Caller, Engine
from unbury.web.guard import Guard, read_body
from unbury.web.jobs.routes import job_routes
from unbury.web.options import Options
from unbury.web.page.search import further_hits, search_view
from unbury.web.page.view import render_search_page
from unbury.web.queue import Queue, stop_if_abandoned
from unbury.web.refusals import Refusal, error_response, json_response

_HEALTH_SECONDS = 2
_WARM_UP = [{"text": f"{kind} {n}"} for kind in ("red car", "old dog") for n in "abcd"]
_ERRORS = (Refusal, UnburyError, HTTPException, exceptions.OpenSearchException, Exception)


def create_app(url: str | None, options: Options) -> FastAPI:
    engine, queue = Engine(url, options.prefix), Queue(options.queue)
    page = render_search_page(options.settings.method, options.max_size)
    # Loads WordNet, and makes bad settings fail now rather than at each request.
    cluster(_WARM_UP, **vars(options.settings))
    app = FastAPI(
        title="unbury",
        version="1",  # of the API
        docs_url=None,  # both viewers load scripts from other hosts
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers=dict.fromkeys(_ERRORS, _on_error),
        responses={"default": {"model": schema.ErrorReply, "description": "The engine's envelope"}},
    )
    if options.allowed_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=options.allowed_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization"],
        )
    app.add_middleware(Guard, options)

    async def answer(request: Request, work: Callable[..., Json], *arguments: object) -> Response:
        check_filter_path(request.query_params.get("filter_path", ""))

        def respond() -> Response:
            reply = work(Caller(engine, request.headers.get("authorization")), *arguments)
            stop_if_abandoned()
            return _formatted(request, reply)

        return await queue.run(respond, request.receive)

    async def search(request: Request) -> Response:
        read = protocol.from_post if request.method == "POST" else protocol.from_get
        asked, params = read(request.query_params, await read_body(request))
        index = unquote(request.path_params.get("index", ""))
        return await answer(request, search_with_clusters, index, asked, params, options)

    async def algorithms(request: Request) -> Response:
        """The names that `algorithm` takes. The first is the default."""
        if await read_body(request):
            raise InputError("Request body was unexpected.")
        return _formatted(request, {"algorithms": list(protocol.ALGORITHMS)})

    for method in ("GET", "POST"):
        app.add_api_route("/_algorithms", algorithms, methods=[method])
        for start in ("", "/{index}", "/{index}/{type}"):
            app.add_api_route(
                f"{start}/_search_with_clusters",
                search,
                methods=[method],
                summary="Search, and cluster the hits",
                response_model=schema.Reply,
                openapi_extra=_inputs(method, start),
            )

    @app.get("/_health")
    def health() -> Response:
        """200 while OpenSearch answers, if only to ask for credentials; else 503."""
        try:
            with suppress(exceptions.AuthenticationException, exceptions.AuthorizationException):
                engine.store.client.info(request_timeout=_HEALTH_SECONDS)
        except exceptions.OpenSearchException:
            return json_response({"status": "opensearch unreachable"}, 503)
        return json_response({"status": "ok"})

    @app.get("/", response_class=HTMLResponse)
    async def home() -> str:
        """The web page. `index`, `q`, `size` and `method` fill in its form."""
        return page

    @app.get("/_unbury/indices")
    async def indices(request: Request) -> Response:
        """The page's menu. Its shape may change between releases."""
        return await answer(request, lambda caller: {"indices": caller.indices()})

    @app.get("/_unbury/view")
    async def view(request: Request) -> Response:
        """The page's search. Its shape may change between releases."""
        return await answer(request, search_view, request.query_params, options)

    @app.post("/_unbury/further")
    async def further(request: Request) -> Response:
        """A topic's documents beyond the page's hits. Its shape may change between releases."""
        body = await read_body(request)
        return await answer(request, further_hits, request.query_params, body, options)

    app.include_router(job_routes(answer, options))
    return app


async def _on_error(_: Request, error: Exception) -> Response:
    return error_response(error)


def _formatted(request: Request, reply: Json) -> Response:
    params = request.query_params
    pretty = params.get("pretty", "false") != "false"
    return json_response(filtered(reply, params.get("filter_path", "")), pretty=pretty)


def _inputs(method: str, path: str) -> dict[str, Any]:
    """Describes a route's input for OpenAPI. Routes parse it themselves, as the plugin does."""
    in_path = [name for name in ("index", "type") if name in path]
    in_query = [*protocol.FORMAT_PARAMS, *(protocol.GET_PARAMS if method == "GET" else ())]
    parameters = [
        {"name": name, "in": place, "required": place == "path", "schema": {"type": "string"}}
        for place, names in (("path", in_path), ("query", in_query))
        for name in names
    ]
    if method == "GET":
        return {"parameters": parameters}
    content = {"application/json": {"schema": protocol.ClusteringRequest.model_json_schema()}}
    return {"parameters": parameters, "requestBody": {"required": True, "content": content}}

"""The API's routes that read."""

from asyncio import get_running_loop
from collections.abc import AsyncIterator, Callable, Coroutine, Generator
from typing import Annotated, Any, Literal
from urllib.parse import quote

from anyio import CancelScope, to_thread
from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import StreamingResponse
from fastapi.routing import APIRoute
from starlette.types import Receive, Scope, Send

from clamor.storage.export import FORMATS
from clamor.storage.query import MAX_PAGE
from clamor.storage.search.hits import MAX_HITS
from clamor.storage.views import View
from clamor.web import parameters
from clamor.web.parameters import FILTERS, PAGE, ROWS
from clamor.web.schemas import Counts, Hits, Schemas, as_json, page_of
from clamor.web.site import Site

MAX_EXPORTS = 3

_PAGE = (*ROWS, "after")
_COUNTS = (*FILTERS, "by", "limit")


def add_routes(api: APIRouter, site: Site, schemas: Schemas) -> None:
    @api.get("/api/search", tags=["search"], responses={200: schemas.of(Hits)})
    def search(
        q: Annotated[str, Query(description="Words. Those in double quotes stand together.")],
        what: Annotated[str, Query(description="Such as posts,summaries. Default: all.")] = "",
        limit: Annotated[int, Query(ge=1, le=MAX_HITS)] = 20,
    ) -> Response:
        """The rows that have all the words, the best first."""
        return as_json(Hits(site.search(q, what, limit), not site.behind))

    @api.get("/api/status", tags=["status"])
    def status() -> Response:
        """What is stored, rates, gaps and lag."""
        return as_json(site.status())

    exports: set[object] = set()
    for view in site.views.values():
        _add_view(api, site, view, schemas, exports)


def _add_view(
    api: APIRouter, site: Site, view: View, schemas: Schemas, exports: set[object]
) -> None:
    def page(request: Request) -> Response:
        rows = parameters.selection(site, view, request.query_params, _PAGE)
        found = rows.page(rows.query.limit or PAGE, request.query_params.get("after"))
        return as_json({"items": found.rows, "next": found.next})

    def counts(request: Request) -> Response:
        limit = request.query_params.get("limit") or str(PAGE)
        most = min(parameters.number("limit", limit), MAX_PAGE)
        rows = parameters.selection(site, view, request.query_params, _COUNTS, limit=most)
        by = request.query_params.get("by")
        return as_json(
            {"items": rows.count_by(by) if by else [{"value": None, "count": rows.count()}]}
        )

    def export(
        request: Request, form: Literal["csv", "jsonl", "json", "xlsx", "parquet"]
    ) -> Response:
        chunks = parameters.selection(site, view, request.query_params, ROWS).chunks(form)
        name = {"content-disposition": f'attachment; filename="{quote(view.name)}.{form}"'}
        return _Export(chunks, exports, headers=name, media_type=FORMATS[form].media_type)

    files: dict[str, Any] = {"content": {form.media_type: {} for form in FORMATS.values()}}
    for path, endpoint, takes, answer, summary in (
        ("", page, _PAGE, schemas.of(page_of(view)), "A page of rows"),
        ("/counts", counts, _COUNTS, schemas.of(Counts), "How many rows, in all or by a field"),
        (".{form}", export, ROWS, files, "Every row, as a file"),
    ):
        api.add_api_route(
            f"/api/{view.name}{path}",
            endpoint,
            summary=summary,
            description=view.about,
            operation_id=f"{endpoint.__name__}_{view.name}",
            tags=[view.name],
            responses={200: answer},
            openapi_extra={"parameters": parameters.described(view, takes)},
            route_class_override=_Quick if endpoint is page else None,
        )


class _Quick(APIRoute):
    """Hands the request straight to a thread. FastAPI's own way costs more than a short query."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        endpoint: Callable[[Request], Response] = self.endpoint

        async def handle(request: Request) -> Response:
            return await get_running_loop().run_in_executor(None, endpoint, request)

        return handle


class _Export(StreamingResponse):
    """Holds a connection to the database while it lasts, and no longer if the client goes."""

    def __init__(
        self, chunks: Generator[bytes, None, None], running: set[object], **options: Any
    ) -> None:
        self._chunks, self._running = chunks, running
        super().__init__(self._each(), **options)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if len(self._running) >= MAX_EXPORTS:
            raise HTTPException(429, f"{MAX_EXPORTS} exports are running.", {"retry-after": "5"})
        self._running.add(self)
        try:
            # What is wrong with the query or the database shows here, in time for a status.
            self._first = await to_thread.run_sync(next, self._chunks, None)
            await super().__call__(scope, receive, send)
        finally:
            self._running.remove(self)
            with CancelScope(shield=True):
                await to_thread.run_sync(self._chunks.close)

    async def _each(self) -> AsyncIterator[bytes]:
        chunk = self._first
        while chunk is not None:
            yield chunk
            chunk = await to_thread.run_sync(next, self._chunks, None)

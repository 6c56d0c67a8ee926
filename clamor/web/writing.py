"""The API's routes that write."""

from contextlib import suppress
from typing import Annotated, Literal

import msgspec
from anyio import to_thread
from fastapi import APIRouter, Query, Request, Response
from msgspec import Struct

from clamor.errors import BadRequest, ClamorError
from clamor.events import KINDS
from clamor.storage.database import Conflict
from clamor.storage.filters import storable
from clamor.streams.commit import Tally
from clamor.streams.files.paths import Alias
from clamor.streams.rejects import retry_rejects
from clamor.web.ingestion import Receipt
from clamor.web.schemas import Schemas, as_json
from clamor.web.site import Site
from clamor.web.uploads import LONGEST_NAME, uploaded

_FILE = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}
_UPLOAD = {
    "required": True,
    "content": {
        "application/octet-stream": {"schema": _FILE},
        "multipart/form-data": {"schema": _FORM},
    },
}


class Label(Struct, forbid_unknown_fields=True):
    """`none` removes a label. `platform` is needed if several have this id."""

    account_id: str
    label: Literal["bot", "human", "none"]
    platform: str | None = None
    note: str | None = None


def add_routes(api: APIRouter, site: Site, schemas: Schemas) -> None:
    for kind in KINDS:
        _add_upload(api, site, kind, schemas)

    @api.post(
        "/api/account_labels",
        tags=["account_labels"],
        status_code=204,
        openapi_extra={"requestBody": {"required": True, **schemas.of(Label)}},
    )
    async def label(request: Request) -> None:
        """Record your own label for an account."""
        try:
            given = msgspec.json.decode(await request.body(), type=Label)
        except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
            raise BadRequest(f"The body is no label: {error}.") from None
        await to_thread.run_sync(site.label, *msgspec.structs.astuple(given))

    @api.post("/api/rejects/retry", tags=["rejects"], responses={200: schemas.of(Tally)})
    async def retry(source: str | None = None, reject_id: str | None = None) -> Response:
        """Process the rejects again: all, those of one source, or one."""
        return as_json(await retried(site, source, reject_id))


async def retried(site: Site, source: str | None, reject_id: str | None) -> Tally:
    if not storable(source or "") or not storable(reject_id or ""):
        raise BadRequest("No reject has such a source or id.")
    tallies = await site.in_turn(
        "retry", retry_rejects, site.store, site.settings, source, reject_id
    )
    return sum(tallies.values(), Tally())


def _add_upload(api: APIRouter, site: Site, kind: str, schemas: Schemas) -> None:
    def take(upload: Alias) -> Receipt:
        receipt = site.ingestion.take(kind, upload)
        with suppress(ClamorError, Conflict):  # it is stored, and the indexer will get to it
            site.index_some()
        return receipt

    @api.post(
        f"/api/{kind}",
        summary=f"Send {kind}",
        description="Takes any file that `clamor run` does, and answers once all of it is safe.",
        operation_id=f"send_{kind}",
        tags=[kind],
        responses={
            200: {"description": "Stored", **schemas.of(Receipt)},
            202: {"description": "Acknowledged by Kafka", **schemas.of(Receipt)},
        },
        openapi_extra={"requestBody": _UPLOAD},
    )
    async def upload(
        request: Request,
        name: Annotated[
            str | None,
            Query(max_length=LONGEST_NAME, description="Names the source. Default: a hash of it."),
        ] = None,
    ) -> Response:
        async with uploaded(request, name) as file:
            receipt = await site.in_turn(kind, take, file)
        return as_json(receipt, 202 if site.settings.broker else 200)

"""The MCP server: finds the caller's access, dispatches one operation, and renders its result."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from anyio import to_thread
from mcp import MCPError, types
from mcp.server import Server
from mcp.server.context import ServerRequestContext

from inkwell import __version__
from inkwell.domain.access import Access
from inkwell.domain.errors import InkwellError, InvalidArgument, InvalidSchema, NotFound, UnexpectedFailure
from inkwell.domain.request import Arguments, shown, warned
from inkwell.domain.secrets import redact
from inkwell.mcp.extra_arguments import without_extras
from inkwell.mcp.progress import notifier
from inkwell.mcp.prompts import PROMPTS, fixed_prompt
from inkwell.mcp.resources import TEMPLATES, as_resource, as_resources
from inkwell.mcp.tools import INSTRUCTIONS, TOOLS, list_tools
from inkwell.memory.replies import compact
from inkwell.operations import context, tools
from inkwell.operations.dispatcher import Dispatcher
from inkwell.operations.workplace import with_workplace
from inkwell.teams.host import Host
from inkwell.teams.single_user import SingleUser

log = logging.getLogger(__name__)

# Revisions before this one have a code of their own for a missing resource.
_FIRST_WITHOUT_NOT_FOUND, _RESOURCE_NOT_FOUND = "2026-07-28", -32002

Context = ServerRequestContext[Any, Any]


class Handlers:
    def __init__(self, dispatcher: Dispatcher[Host]) -> None:
        self._call, self._host = dispatcher.call, dispatcher.host

    def _access_of(self, asking: Context) -> Access:
        if isinstance(self._host, SingleUser):
            return self._host.access
        assert asking.request is not None, "teams are served over HTTP only"
        return cast(Access, asking.request.user.access_token.claims["access"])

    async def list_tools(self, asking: Context, _: object) -> types.ListToolsResult:
        access = self._access_of(asking)
        try:
            schema = await self._call(context.schema, access, {})
        except InvalidSchema:
            schema = None
        return types.ListToolsResult(
            tools=list_tools(schema, can_write=any(space.can_write for space in access.reach))
        )

    async def call_tool(self, asking: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            if params.name not in TOOLS:
                raise InvalidArgument(
                    f"There is no tool {shown(params.name)}. Call one of: {', '.join(TOOLS)}."
                )
            arguments, warnings = without_extras(TOOLS[params.name], params.arguments or {})
            result = await self._call(
                TOOLS[params.name], self._access_of(asking), arguments, notifier(asking)
            )
            reply = warned(result, warnings)
        except InkwellError as error:
            return _failure(error)
        except Exception:
            log.exception("The tool %s failed", params.name)
            return _failure(UnexpectedFailure())
        return types.CallToolResult(
            content=[types.TextContent(text=compact(reply))], structured_content=reply
        )

    async def list_prompts(self, *_: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=PROMPTS)

    async def get_prompt(
        self, asking: Context, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        with _protocol_errors():
            if params.name == "briefing":
                place: Arguments = params.arguments or {}
                if asking.request is None:  # over stdio, the client started this process in its project
                    place = await to_thread.run_sync(with_workplace, place)
                text = await self._call(context.briefing, self._access_of(asking), place)
            else:
                text = fixed_prompt(params.name, params.arguments or {})
        message = types.PromptMessage(role="user", content=types.TextContent(text=text))
        return types.GetPromptResult(messages=[message])

    async def list_resources(self, asking: Context, _: object) -> types.ListResourcesResult:
        with _protocol_errors():
            return as_resources(await self._call(context.starting_points, self._access_of(asking), {}))

    async def list_templates(self, *_: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=TEMPLATES)

    async def read_resource(
        self, asking: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        arguments = {"entry_id": params.uri, "relations_limit": 1}
        is_older = asking.protocol_version < _FIRST_WITHOUT_NOT_FOUND
        with _protocol_errors(
            _RESOURCE_NOT_FOUND if is_older else types.INVALID_PARAMS, uri=redact(params.uri[:2000])
        ):
            return as_resource(params.uri, await self._call(tools.recall, self._access_of(asking), arguments))


def build_server(dispatcher: Dispatcher[Host]) -> Server[Any]:
    handlers = Handlers(dispatcher)
    return Server(
        "inkwell",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_prompts=handlers.list_prompts,
        on_get_prompt=handlers.get_prompt,
        on_list_resources=handlers.list_resources,
        on_list_resource_templates=handlers.list_templates,
        on_read_resource=handlers.read_resource,
        # No argument is mirrored in a header. Unset, this makes the SDK list the tools before each call.
        get_tool_input_schema=lambda *_: None,
    )


@contextmanager
def _protocol_errors(missing: int = types.INVALID_PARAMS, **data: str) -> Iterator[None]:
    """Only a tool's result can be an error, so prompts and resources fail in JSON-RPC's way."""
    try:
        yield
    except InkwellError as error:
        code = types.INVALID_PARAMS if error.http_status < 500 else types.INTERNAL_ERROR
        # An address that holds no id names no resource either.
        if isinstance(error, NotFound) or error.details.get("argument") == "entry_id":
            code = missing
        raise MCPError(code, error.message, error.reply() | data) from None


def _failure(error: InkwellError) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=compact(error.reply()))], is_error=True)

"""Prompts: what the hooks plugin does, for any client. The plugin gets its briefing here too."""

from importlib.resources import files

from mcp import types

from inkwell.domain.errors import InvalidArgument
from inkwell.domain.request import Arguments, NoArguments, shown
from inkwell.operations.context import briefing

PROMPTS = [
    types.Prompt(
        name="briefing",
        title="Brief me on a project",
        description=briefing.summary,
        arguments=[
            types.PromptArgument(name=name, description=field.description, required=False)
            for name, field in briefing.request.model_fields.items()
        ],
    ),
    types.Prompt(
        name="onboard",
        title="Onboard this project",
        description="Make this project's hub and first linked entries.",
    ),
]


def fixed_prompt(name: str, arguments: Arguments) -> str:
    if name != "onboard":
        known = ", ".join(prompt.name for prompt in PROMPTS)
        raise InvalidArgument(f"There is no prompt {shown(name)}. Get one of: {known}.")
    NoArguments.parse(arguments)
    return files("inkwell.mcp").joinpath("onboarding.md").read_text("utf-8")

"""A filter such as `tags: ["null"]` stands for no filter, unless the memory has that tag."""

from inkwell.domain.placeholders import is_placeholder
from inkwell.domain.request import Arguments
from inkwell.domain.text import normal_tags, split_list
from inkwell.memory.space import Space


def with_tags_in_use(space: Space, arguments: Arguments) -> Arguments:
    """Marks such tags with `#`, so that they are taken as written."""
    sent = arguments.get("tags", "")
    if not is_placeholder(sent):
        return arguments
    tags = normal_tags(split_list(sent) if isinstance(sent, str) else filter(None, sent))
    in_use = dict(space.read(lambda reading: reading.catalog.tag_counts()))
    if tags and all(tag in in_use for tag in tags):
        return {**arguments, "tags": [f"#{tag}" for tag in tags]}
    return arguments

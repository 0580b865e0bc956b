"""A note's frontmatter as import looks things up in it."""

from inkwell.domain.text import one_line, split_list
from inkwell.domain.wikilinks import WIKILINK, only_wikilinks, plain_names, wikilink_parts
from inkwell.store.decode import known_key, squeezed
from inkwell.store.frontmatter import Frontmatter
from inkwell.store.simple_yaml import Field
from inkwell.transfer.notes import Relation

REFERENCE_KEYS = ("part_of", "supersedes", "superseded_by")
TAG_KEYS = ("tag", "keywords", "keyword", "categories", "category")  # beside `tags`
DATE_KEYS = ("created", "createdat", "createdtime", "createdon", "datecreated", "creationdate", "date")
# A link in one of these is a way to write a name, so the note of that name need not exist.
NAMING_KEYS = ("tags", "type", "author", "alias", "aliases", "validat", *TAG_KEYS, *DATE_KEYS)


class Keys:
    """By keys without case, spaces, dashes or underscores."""

    def __init__(self, front: Frontmatter) -> None:
        self._source = front.source
        self.fields = {squeezed(field.key): field for field in reversed(front.fields)}

    def text(self, key: str) -> str:
        field = self.fields.get(key)
        value = field.value if field and isinstance(field.value, str) else ""
        return "" if value in ("~", "null") else one_line(value)

    def has_title(self) -> bool:
        return bool(self.written("title").strip("\"' "))

    def items(self, key: str) -> list[str]:
        field = self.fields.get(key)
        return field.value if field and isinstance(field.value, list) else split_list(self.text(key))

    def plain_items(self, key: str) -> list[str]:
        return list(map(plain_names, only_wikilinks(self.written(key)) or self.items(key)))

    def whole(self, key: str) -> str:
        """One value that may hold a comma, such as a date, however it was wrapped."""
        field = self.fields.get(key)
        if field and not isinstance(field.value, str):
            return next(iter(self.plain_items(key)), self.written(key).strip("[]"))
        return self.text(key)

    def written(self, key: str) -> str:
        field = self.fields.get(key)
        return self._source[field.value_start : field.end] if field else ""

    def names(self, key: str) -> list[str]:
        field = self.fields.get(squeezed(key))
        return (self._wikilinks(field) or self.items(squeezed(key))) if field else []

    def relations(self) -> list[Relation]:
        """`depends_on: "[[Other]]"` is a link of that type."""
        return [
            Relation(field.key.partition(":")[0], target, field.key.partition(":")[2], key in NAMING_KEYS)
            for key, field in reversed(self.fields.items())
            if known_key(field.key) not in ("title", "asked_as", *REFERENCE_KEYS)
            for target in self._wikilinks(field)
        ]

    def _wikilinks(self, field: Field) -> list[str]:
        # Without quotes, YAML takes [[Other]] for a list within a list.
        values = self._source[field.value_start : field.end] if field.value is None else field.value
        found = WIKILINK.finditer(values if isinstance(values, str) else "\n".join(values))
        return [target for link in found if (target := wikilink_parts(link["inner"])[0])]

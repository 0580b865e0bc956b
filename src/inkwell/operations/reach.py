"""The spaces that one call may use, and the one that it is about."""

from contextlib import ExitStack, suppress
from functools import partial

from inkwell.domain.access import Access
from inkwell.domain.errors import InkwellError, InvalidArgument
from inkwell.domain.ids import parse_id
from inkwell.domain.request import Arguments
from inkwell.domain.roles import READER
from inkwell.memory.memory import Memory
from inkwell.memory.move import was_moved_out
from inkwell.memory.reading import Reading
from inkwell.memory.requests import InSpace
from inkwell.memory.space import Circle, Space
from inkwell.store.durable import make_folder
from inkwell.store.failures import storage_errors
from inkwell.teams.open_memories import OpenMemories

_HAS_IT, _HAD_IT, _PASSED_IT_ON = 3, 2, 1


class Reach:
    """A memory is leased when it is first needed, and stays so until `leases` closes."""

    def __init__(self, caller: Access, memories: OpenMemories, leases: ExitStack) -> None:
        self._caller, self._memories, self._leases = caller, memories, leases
        self._access = {
            Space(partial(self._open, access), caller.name_of(access), _circle(caller, access)): access
            for access in caller.reach
        }
        # Most people never write to a space of their own, and looking must not make one.
        in_use = [
            space
            for space, access in self._access.items()
            if not access.is_personal or access.folder.is_dir()
        ]
        for space in self._access:
            space.others = [other for other in in_use if other is not space]
        self.home = in_use[0]

    def access(self, space: Space) -> Access:
        return self._access[space]

    def named(self, name: str) -> Space:
        wanted = self._caller.space(name)
        return next(space for space, access in self._access.items() if access is wanted)

    def holder_of(self, entry_id: object, preferred: Space) -> Space:
        """The space that has the entry; or else the last to have had it; or else the preferred one."""
        wanted = parse_id(entry_id) if isinstance(entry_id, str) else None
        if not wanted or not preferred.others:
            return preferred
        best, trace = preferred, preferred.read(_trace_of, wanted)
        for other, found in preferred.ask_others(_trace_of, wanted) if trace != _HAS_IT else ():
            if found == _HAS_IT:
                return other
            if found > trace:
                best, trace = other, found
        return best

    def require_no_private_twin(self, entry_id: object) -> None:
        """Or a write that is meant for someone's own copy would land in the team's, for all to read."""
        wanted = parse_id(entry_id) if isinstance(entry_id, str) else None
        own = next((space for space in self.home.others if space.circle == Circle.PERSON), None)
        if not (wanted and own and _has(self.home, wanted)):
            return
        if not (has_twin := _has(own, wanted)) and own.gap:
            own.memory.upkeep.wait_until_whole()
            has_twin = _has(own, wanted)
        if has_twin:
            raise InvalidArgument(
                f"Both {self.home.name} and {own.name} have an entry with that id. Pass space, to say which you mean.",
                for_people=f"Both {self.home.name} and {own.name} have this entry. Open it in the space that you mean.",
                argument="space",
                spaces=[self.home.name, own.name],
            )

    def _open(self, access: Access) -> Memory:
        if access.is_personal and not access.folder.is_dir():
            access.confirm(READER)  # or a call that has waited would bring back the folder of someone erased
            with storage_errors("create your personal space"):
                make_folder(access.folder, private=True)
        return self._leases.enter_context(self._memories.lease(access.team_id, access.folder))


def space_name(arguments: Arguments) -> str:
    """As the call's own request will read it."""
    return InSpace.parse({"space": arguments["space"]}).space if "space" in arguments else ""


def _circle(caller: Access, access: Access) -> Circle:
    return Circle.TEAM if access is caller else Circle.PERSON if access.is_personal else Circle.SHARED


def _has(space: Space, entry_id: str) -> bool:
    """Trouble in one space must not stop a write to another."""
    with suppress(InkwellError):
        return space.read(_trace_of, entry_id) == _HAS_IT
    return False


def _trace_of(reading: Reading, entry_id: str) -> int:
    catalog = reading.catalog
    if catalog.summaries([entry_id]) or catalog.unreadable_file_of(entry_id):
        return _HAS_IT
    if was_moved_out(reading, entry_id):
        return _PASSED_IT_ON
    return _HAD_IT * bool(len(catalog.chain(entry_id)) > 1 or reading.history.last_moment(entry_id))

"""The console's pages and forms, and the operation behind each."""

from dataclasses import dataclass

from inkwell.operations.admin import (
    audit,
    contents,
    grants,
    instance,
    keys,
    members,
    mirror,
    own_keys,
    people,
    sharing,
    spaces,
    teams,
)
from inkwell.operations.declaration import AnyOperation


@dataclass(frozen=True)
class Page:
    path: str
    template: str
    shows: AnyOperation | None = None


@dataclass(frozen=True)
class Action:
    """Ends with a notice on its page; or, if it made a key or a link, with the only sight of that."""

    page: Page
    suffix: str
    operation: AnyOperation
    notice: str = ""
    reveals: str = ""  # a template
    then: Page | None = None  # where its own page is gone afterwards
    skips_blanks: bool = False  # a field that is left empty is not sent
    leaves_team: str = ""  # a status, without which its notice is no longer true

    @property
    def path(self) -> str:
        return self.page.path + self.suffix

    @property
    def name(self) -> str:
        return f"{self.page.template}-{self.suffix.rpartition('/')[2]}"


TEAMS = Page("/admin", "teams", teams.list_teams)
PEOPLE = Page("/admin/people", "people", people.list_people)
PERSON = Page("/admin/people/{person}", "person", spaces.show_person)
FORMER = Page("/admin/former-people", "former", spaces.list_former_people)
CONNECT = Page("/admin/connect", "connect", own_keys.list_own_keys)
AUDIT = Page("/admin/audit", "audit", audit.list_events)
INSTANCE = Page("/admin/instance", "instance", instance.show_instance)
ACCOUNT = Page("/admin/account", "account")
TEAM = Page("/admin/teams/{team}", "overview")
KEYS = Page("/admin/teams/{team}/keys", "keys", keys.list_keys)
MEMBERS = Page("/admin/teams/{team}/members", "members", members.list_members)
GRANTS = Page("/admin/teams/{team}/grants", "grants", grants.list_grants)
SHARING = Page("/admin/teams/{team}/sharing", "sharing", sharing.offer_readers)
SCHEMA = Page("/admin/teams/{team}/schema", "schema", contents.show_schema)
SYNC = Page("/admin/teams/{team}/sync", "sync", mirror.show_sync)
TEAM_AUDIT = Page("/admin/teams/{team}/audit", "audit", audit.list_events)

PAGES = (
    *(TEAMS, PEOPLE, PERSON, FORMER, CONNECT, AUDIT, INSTANCE, ACCOUNT),
    *(TEAM, KEYS, MEMBERS, GRANTS, SHARING, SCHEMA, SYNC, TEAM_AUDIT),
)

ACTIONS = (
    Action(TEAMS, "/teams", teams.create_team, reveals="new_key"),
    Action(TEAM, "/suspend", teams.suspend_team, "The team is suspended.", leaves_team="suspended"),
    Action(TEAM, "/resume", teams.resume_team, "The team is active again.", leaves_team="active"),
    Action(
        TEAM, "/revoke", teams.revoke_team, "The team and all its keys are revoked.", leaves_team="revoked"
    ),
    Action(TEAM, "/quota", teams.set_quota, "The quota is saved."),
    Action(TEAM, "/export", contents.export_team, skips_blanks=True),
    Action(TEAM, "/delete", teams.delete_team, "The team is deleted.", then=TEAMS),
    Action(KEYS, "", keys.create_key, reveals="new_key"),
    Action(KEYS, "/{key}/rotate", keys.rotate_key, reveals="new_key"),
    Action(KEYS, "/{key}/revoke", keys.revoke_key, "The key is revoked."),
    Action(MEMBERS, "/invite", members.invite_member, reveals="new_link"),
    Action(MEMBERS, "/add", members.set_role, "The member is added."),
    Action(MEMBERS, "/{invitation}/cancel", members.cancel_invitation, "It is cancelled."),
    Action(MEMBERS, "/{person}/role", members.change_role, "The role is saved."),
    Action(MEMBERS, "/{person}/reset", members.reset_members_password, reveals="new_link"),
    Action(
        MEMBERS,
        "/{person}/remove",
        members.remove_member,
        "The member is removed, and their personal keys for this team have ended.",
    ),
    Action(GRANTS, "/{grant}/revoke", grants.revoke_grant, "The connection is revoked."),
    Action(SHARING, "/add", sharing.add_reader, "It is shared, from the next call on."),
    Action(SHARING, "/remove", sharing.remove_reader, "That sharing has ended."),
    Action(SHARING, "/leave", sharing.stop_reading, "That sharing has ended."),
    Action(SYNC, "/now", mirror.sync_team, "The sync has run."),
    Action(SCHEMA, "/save", contents.save_schema, "The schema is saved, and applies now."),
    Action(SCHEMA, "/reset", contents.reset_schema, "The standard schema applies again."),
    Action(
        PEOPLE, "/add", people.add_person, "The account is made. Add it to a team under that team's Members."
    ),
    Action(PEOPLE, "/invite", people.invite_operator, reveals="new_link"),
    Action(PEOPLE, "/{invitation}/cancel", people.cancel_operator_invitation, "It is cancelled."),
    Action(PEOPLE, "/{person}/operator", people.set_operator, "The role is saved."),
    Action(PEOPLE, "/{person}/reset", people.reset_password, reveals="new_link"),
    Action(
        PEOPLE,
        "/{person}/remove",
        people.remove_person,
        "The account is removed, and its personal keys, connections and logins have ended.",
        then=FORMER,
    ),
    Action(PERSON, "/quota", spaces.set_personal_quota, "The quota is saved."),
    Action(PERSON, "/export", spaces.export_space),
    Action(FORMER, "/{person}/export", spaces.export_space),
    Action(FORMER, "/{person}/erase", spaces.erase_space, "The space is erased."),
    Action(CONNECT, "", own_keys.create_own_key, reveals="new_key"),
    Action(CONNECT, "/{key}/revoke", own_keys.revoke_own_key, "The key is revoked."),
    Action(ACCOUNT, "/export", spaces.export_own_space, skips_blanks=True),
)

"""An audit event says which credential acted, and a person which link they last used. Earlier rows say neither."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("audit_events", sa.Column("actor_kind", sa.Text()))
    op.add_column("audit_events", sa.Column("actor_id", sa.Text()))
    op.add_column("people", sa.Column("spent_link_hash", sa.Text()))

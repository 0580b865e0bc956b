"""Limits after the clock has been set back."""

import time
from datetime import timedelta

from inkwell.accounts import throttle
from inkwell.domain.times import now
from tests.support.service import live_service


def test_a_teams_rate_limit_still_ends_within_a_minute(tmp_path, monkeypatch):
    with live_service(tmp_path, team_max_rate=1) as service:
        _, key = service.team()
        assert service.works(key)
        monkeypatch.setattr(time, "time", lambda real=time.time: real() - 3600)
        refusal = service.mcp(key)
        assert (refusal.status_code, refusal.json()["retry_after"] <= 60) == (429, True)


def test_a_throttle_holds_and_ends_when_it_says(tmp_path, monkeypatch):
    with live_service(tmp_path) as service:
        visitor = service.visitor()
        for _ in range(20):
            visitor.log_in(api_key="wrong")
        monkeypatch.setattr(throttle, "now", lambda: now() - timedelta(hours=1))
        wait = int(visitor.log_in(api_key="wrong").headers["Retry-After"])
        assert wait <= 900
        monkeypatch.setattr(throttle, "now", lambda: now() - timedelta(hours=1, seconds=-wait))
        assert visitor.log_in(api_key="wrong").status_code == 401

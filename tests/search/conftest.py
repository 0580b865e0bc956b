import pytest

from inkwell.index.models import ModelLoader


@pytest.fixture(scope="session")
def static_loader(static_model):
    return ModelLoader(str(static_model))


@pytest.fixture(scope="session", params=["none", "static", "default"])
def kind(request):
    return request.param


@pytest.fixture(scope="session")
def any_model(request, kind):
    """Each kind of model in turn, and none."""
    if kind == "none":
        return ModelLoader("none")
    return request.getfixturevalue({"static": "static_loader", "default": "default_model"}[kind])


@pytest.fixture
def hybrid(open_memory, tmp_path, static_loader):
    """An empty base with the static model."""
    return open_memory(tmp_path / "hybrid", static_loader)

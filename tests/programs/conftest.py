import pytest

from claret.programs.builds._origins import SourceOrigin
from claret.programs.compiler._compiler import Compiler


@pytest.fixture
def empty_cache(tmp_path_factory, monkeypatch):
    """The folder of a cache that this test has to itself."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("CLARET_CACHE_DIR", str(folder))
    monkeypatch.delenv("CLARET_CACHE_SIZE", raising=False)
    return folder / "programs"


@pytest.fixture
def cached_binaries(monkeypatch):
    """Claret keeps PoCL's binaries too, as it does when PoCL's own cache is off."""
    monkeypatch.setattr(SourceOrigin, "_is_binary_worthwhile", lambda *_: True)


@pytest.fixture
def compilations(empty_cache, monkeypatch):
    """A list that grows by one for each source that is handed to a driver."""
    calls = []
    create = Compiler.create

    def counted(self, function, *arguments, **options):
        if function == "clCreateProgramWithSource":
            calls.append(arguments[1][0])
        return create(self, function, *arguments, **options)

    monkeypatch.setattr(Compiler, "create", counted)
    return calls

"""`array.flags`."""

from __future__ import annotations

from claret.array._engine._storage import View
from claret.array._engine._writing import check_writable
from claret.array._semantics._views import permute

_LETTERS = {"C": "c_contiguous", "F": "f_contiguous", "O": "owndata", "W": "writeable", "A": "aligned"}


class Flags:
    """NumPy's flags, as attributes and as keys. Only `writeable` can be set."""

    __slots__ = ("_view",)
    aligned = True
    writebackifcopy = False

    def __init__(self, view: View) -> None:
        self._view = view

    @property
    def c_contiguous(self) -> bool:
        return self._view._layout.contiguous

    @property
    def f_contiguous(self) -> bool:
        return permute(self._view, range(self._view.ndim)[::-1])._layout.contiguous

    contiguous, fortran = c_contiguous, f_contiguous

    @property
    def forc(self) -> bool:
        return self.c_contiguous or self.f_contiguous

    @property
    def owndata(self) -> bool:
        return self._view._base is None

    @property
    def writeable(self) -> bool:
        try:
            check_writable(self._view)
        except ValueError:
            return False
        return True

    @writeable.setter
    def writeable(self, is_allowed: bool) -> None:
        view = self._view
        if is_allowed and (view._layout.broadcast or (view._base is not None and view._base._is_locked)):
            raise ValueError("a broadcast array, or a view of a read-only one, cannot be made writeable")
        view._is_locked = not is_allowed

    def __setitem__(self, key: str, value: bool) -> None:
        if key not in ("W", "WRITEABLE"):
            raise KeyError(f"only the flag 'WRITEABLE' can be set, not {key!r}")
        self.writeable = value

    def __getitem__(self, key: str) -> bool:
        flag = getattr(self, _LETTERS.get(key, key.lower()), None)
        if not isinstance(flag, bool):
            raise KeyError(f"there is no flag {key!r}")
        return flag

    def __repr__(self) -> str:
        return "".join(f"  {name.upper()} : {self[name]}\n" for name in _LETTERS.values())

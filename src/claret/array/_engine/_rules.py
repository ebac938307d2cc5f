"""What the compiled module calls for typing, planning and messages."""

from types import SimpleNamespace

from claret._native import core
from claret.array._engine import _deferring, _evaluation, _storage, _writing
from claret.programs.scalars._operation import copy_as

core.set_array_rules(
    SimpleNamespace(
        OperandError=_deferring.OperandError,
        compute_on_host=_deferring.compute_on_host,
        copy_as=copy_as,
        gives_scalar=_deferring.gives_scalar,
        may_rebind=_writing.may_rebind,
        new_counter=_evaluation.new_counter,
        plan=_evaluation.plan,
        refuse_write=_writing.check_writable,
        resolve=_deferring.resolve,
        resolve_replacement=_writing.resolve_replacement,
        resolve_write=_writing.resolve_write,
        window=_storage.window,
    )
)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import claret.array as xp
from tests.array.comparing import launches, random, same, strided

CASES = {
    "ii": [(3, 3)],
    "iij->ji": [(3, 3, 2)],
    "ba": [(2, 3)],
    "bij,bjk->bki": [(2, 5, 6), (2, 6, 7)],
    "...ij, ...jk": [(4, 1, 5, 6), (3, 6, 5)],
    "i...i->...": [(2, 3, 2)],
    ",i->i": [(), (3,)],
    "ij,ij->i": [(3, 1), (1, 4)],
    "ij,jk": [(5, 0), (0, 6)],
    "ij,jk->ik": [(0, 5), (5, 6)],
    "aB,Bc,cd,d->a": [(5, 6), (6, 7), (7, 2), (2,)],
    "abcd,dbe->eca": [(2, 3, 4, 2), (2, 3, 5)],
}


@pytest.mark.parametrize("subscripts", CASES)
@pytest.mark.parametrize("dtype", ["i2", "?", "c8"])
def test_subscripts(quick_device, subscripts, dtype):
    hosts = [random(shape, dtype, seed) for seed, shape in enumerate(CASES[subscripts])]
    same(np.einsum(subscripts, *map(xp.asarray, hosts)), np.einsum(subscripts, *hosts))


@given(st.data())
def test_any_contraction_of_any_views(quick_device, data):
    lengths = dict(zip("abcd", data.draw(st.permutations([1, 2, 3, 5])), strict=True))
    terms = data.draw(st.lists(st.text("abcd", max_size=3), min_size=1, max_size=3))
    output = data.draw(st.permutations(sorted(set("".join(terms)))))[: data.draw(st.integers(0, 3))]
    hosts, arrays = zip(
        *(data.draw(strided([lengths[c] for c in term], "f4")) for term in terms), strict=True
    )
    subscripts = f"{','.join(terms)}->{''.join(output)}"
    same(xp.einsum(subscripts, *arrays), np.einsum(subscripts, *hosts))


def test_lists_of_numbers_a_path_and_out(quick_device):
    a, out = random((3, 3)), xp.zeros((3, 3), xp.float32)
    same(xp.einsum(a, [0, ...], a, [30, 0], [..., 30]), np.einsum(a, [0, ...], a, [30, 0], [..., 30]))
    path, _ = xp.einsum_path("ij,jk,kl", xp.asarray(a), a, a)
    assert xp.einsum("ij,jk,kl", a, a, a, optimize=path, out=out) is out
    same(out, a @ a @ a)


def test_a_diagonal_is_a_view(quick_device):
    x = xp.zeros((3, 3), xp.float32)
    xp.einsum("ii->i", x)[...] = 1
    same(x, np.eye(3, dtype=np.float32))


def test_the_order_is_cheap_without_being_asked_for(quick_device):
    a, v = xp.asarray(random((40, 40))), xp.asarray(random((40,)))
    for compute in (lambda: xp.einsum("ij,jk,k", a, a, v), lambda: xp.linalg.multi_dot([a, a, v])):
        with launches() as names:
            same(compute(), np.asarray(a) @ np.asarray(a) @ np.asarray(v))
        assert names
        assert not {"multiply_tiles", "multiply_blocks"} & {*names}


@pytest.mark.parametrize(
    "subscripts", ["ij", "ij,j,k", "ii,j", "ij,i", "ij,j->k", "ij,j->ii", "i1,j", "...j,j->", "ijk,j"]
)
def test_subscripts_that_do_not_fit(quick_device, subscripts):
    with pytest.raises(ValueError, match=r"subscript|operands"):
        xp.einsum(subscripts, xp.ones((2, 3)), xp.ones(3))

"""Calls that give the same with `np` as NumPy and as `claret.array`, or raise in both.

`v` and `w` are vectors of 7, `m` and `n` are 3 by 4, `t` is 2 by 3 by 4, and `x` has any shape. Their dtype, layout
and values vary: see `test_calls.py`. `k` holds 7 indices below 4, and `b` is a mask for `m`. A line of several
statements gives the value of its last. One that starts with `~` is tried on finite floats only.
"""

_TABLE = """
np.array(x); np.array([v, w])
np.array([[1, v[0]], [2, 3]])
np.array(v, ndmin=3), np.array(m, bool), np.asanyarray(x), np.asarray(m, None, "F").flags.f_contiguous
np.ascontiguousarray(x), np.asfortranarray(m).strides, np.require(m.T, None, "C").flags["C_CONTIGUOUS"]
np.asarray_chkfinite(x)
np.copy(x), m.copy("F").flags.f_contiguous, m.astype(bool), np.astype(m, complex)
m.astype(np.int8, casting="safe")
~np.zeros(3, int), np.ones((2, 3), np.float32, "F").strides, np.full(2, 7, float), np.empty((2, 0), bool)
np.zeros_like(x), np.ones_like(x, int), np.full_like(m, 1, shape=5), np.empty_like(x).shape
~np.arange(0, 5, np.inf), np.arange(5, 0, np.inf), np.arange(stop=3), np.arange(1, 2, 0.25, np.float32)
~np.eye(3, 4, 1, int), np.identity(2), np.tri(3, 4, -1), np.tri(2, dtype=bool)
np.tril(t, 1), np.triu(m, -1), np.tril(v)
~np.linspace(0, 1), np.linspace(0, 1, 4, False, True), np.linspace(1, 9, 5, dtype=int), np.linspace(1j, 2, 3)
~np.linspace(v, w, 3), np.linspace(m, 1, 4, axis=-1), np.linspace(v.min(), v.max(), 5), np.linspace([0, 1], 2, 1)
~np.logspace(0, 2, 5), np.logspace(0, 3, 4, base=2, dtype=int), np.logspace(0, 1, 3, base=[2, 3], axis=1)
~np.geomspace(1, 1000, 4), np.geomspace(-8, -1, 3, False), np.geomspace(1j, 8j, 4), np.geomspace([1, 2], 64, 3)
~np.geomspace(0, 1)
np.meshgrid(v, w[:3]), np.meshgrid(v, w, v, sparse=True, indexing="ij"), np.meshgrid(x, copy=False)
~np.indices((2, 3)), np.indices((2, 3), float, True), np.fromfunction(lambda i, j: i * 2 + j, (2, 3))
~np.mgrid[0:3, 1:2:3j], np.ogrid[:2, 1:7:2], np.mgrid[-1:1:0.5], np.mgrid[:2, :3]
np.r_[v, 0, 1, w], np.r_[1:4, v], np.r_["1,2", v, w], np.r_["0,2,0", v, w], np.c_[v, w], np.c_[m, m[:, 0]]
m[np.ix_([0, 2], k)], m[np.ix_(b[:, 0], [1])]
np.shape(x), np.ndim(x), np.size(x), np.size(m, 1), np.shape([v, w]), np.isfortran(m.copy().T)
np.reshape(x, -1), np.reshape(t, (4, 6), order="F"), np.ravel(x), np.ravel(m, "F"), x.flatten()
np.reshape(m, (5, 2))
np.max(v).astype(complex), np.astype(np.sum(b), bool), np.maximum(0, np.float32(1)), np.sqrt(abs(m).flat)
np.power(10, -2)
np.unique(k, 2, 3), np.intersect1d(k, k[2:], return_indices=2), np.intersect1d(k, 3, return_indices=b.any())
~np.isclose(v[:2], 1, [0.1, 9], (0, 9)), np.allclose(1, 2, [1, 2]), np.linalg.norm(v, k.max())
~v[v > 0] = None; v
~np.fft.fftfreq(b.sum()), np.fft.rfftfreq(b.sum())
~r = np.array([(v[0], 2), (v[1], 1), (v[0], 0)], "f8,i8"); np.sort(r, order="f0")["f1"]
m.flags.writeable = False; m[k[0]][0] = 1; m
~np.linalg.norm(v), np.linalg.norm(m), np.linalg.det(m[:, :3]), np.linalg.slogdet(m[:, :3]), np.linalg.cond(m)
~np.linalg.matrix_rank(m), np.linalg.vector_norm(m), np.linalg.matrix_norm(m), np.linalg.norm(m, 2)
np.inner(v, w), np.einsum("i,i", v, w), np.vdot(m, n), v @ w, np.dot(v, w), np.vecdot(v, w)
~np.sinc(v[0]), np.unstack(v), np.kron(v[0], 2), np.linalg.norm(v, 3), np.tensordot(v, w, 1)[()]
np.transpose(x), np.transpose(t, (1, 0, 2)), np.permute_dims(t, (2, 0, 1)), np.swapaxes(t, 0, -1)
np.moveaxis(t, 0, -1), np.rollaxis(t, 2), np.rollaxis(t, 0, 3), np.matrix_transpose(t)
np.squeeze(x), np.squeeze(m[:1, None], 1), np.expand_dims(x, (0, -1))
np.atleast_1d(x), np.atleast_2d(x, v), np.atleast_3d(x, v, m)
np.broadcast_to(v, (2, 7)), np.broadcast_arrays(m, t), np.broadcast_shapes(3, (2, 1)), np.broadcast(m, t).shape
np.flip(x), np.flip(t, (0, 2)), np.flipud(m), np.fliplr(m), [np.rot90(t, turns, (2, 1)) for turns in range(-1, 4)]
np.fliplr(v)
np.diagonal(t, 1, 1, 2), np.diag(v, -2), np.diag(m, 1), np.diagflat(m[:2, :2], 1), np.trace(m), t.trace(0, 1, 2)
np.diag(t)
np.split(m, 2, 1), np.split(v, [2, 5, 9]), np.array_split(v, 3), np.hsplit(m, [1]), np.vsplit(m, 3), np.dsplit(t, 2)
np.split(v, 2)
np.unstack(m, axis=1)
np.concatenate([m, n], 1), np.concat((x, v), axis=None), np.concatenate(t), np.concatenate([v, w], dtype=complex)
np.concatenate([v, w], dtype=np.int16, casting="safe")
np.stack([x, x], -1), np.vstack([m, n[0]]), np.hstack([v, 1]), np.dstack([m, n]), np.column_stack([v, w])
np.stack([v, w], out=np.zeros((2, 7), complex)), np.hstack([m, n])
np.block([[m, n], [n[:1], m[:1]]]), np.block([v, 1, w]), np.block([[v], [w]])
np.block([[m], n])
np.append(x, v), np.append(m, n, 0), np.append(v, 1)
np.delete(v, 2), np.delete(m, [0, -1], 1), np.delete(m, np.s_[::2]), np.delete(m, b[0], 1), np.delete(v, k)
np.delete(v, 7)
np.insert(v, 2, 1), np.insert(m, 1, n[:, 0], 1), np.insert(m, [1], n[:, :2], 1), np.insert(v, k, w)
np.insert(m, [-1, 0, 3], 1, 0), np.insert(v, 7, w), np.insert(v, [], 1)
np.repeat(x, 2), np.repeat(v, k), m.repeat([1, 0, 2], 0), np.tile(x, (2, 2)), np.resize(x, (3, 5))
np.roll(x, 2), np.roll(m, 1, 0), np.roll(t, (1, -5), (0, 2)), np.roll(m, (1, 1), (1, 1))
np.trim_zeros(np.r_[0, 0, v, 0]), np.trim_zeros(np.r_[0, v, 0], "b"), np.trim_zeros(np.zeros(3))
np.pad(x, 1), np.pad(m, ((1, 0), (2, 3)), constant_values=1), np.pad(m, (1, 2), constant_values=((0, 1), (1, 0)))
[np.pad(m, ((1, 9), (11, 2)), mode) for mode in ("edge", "wrap", "reflect", "symmetric")]
np.pad(x, 2, "reflect")
[np.pad(m, (1, 2), mode) for mode in ("maximum", "minimum")], np.pad(v, 2, "maximum", stat_length=(2, 9))
~[np.pad(m, (1, 2), mode, stat_length=2) for mode in ("mean", "median")], np.pad(k, 2, "mean")
~np.pad(m, (3, 2), "linear_ramp", end_values=(5, -4)), np.pad(k, 3, "linear_ramp"), np.pad(v, 1, "empty")[1:-1]
~[np.pad(m, ((2, 8), (13, 3)), mode, reflect_type="odd") for mode in ("reflect", "symmetric")]
np.pad(m, 1, lambda line, widths, axis, options: line[:1].fill(1))
np.pad(v, -1)
np.pad(v, 1, "edge", constant_values=1)
np.take(v, k), np.take(m, [[0, 1]], 1), np.take(v, [True, False]), m.take(5), np.take(v, [])
np.take(v, k * 5 - 9, mode="wrap"), np.take(m, [-3, 9], 0, mode="clip")
np.take(v, [7])
np.take_along_axis(m, k[:6].reshape(3, 2), 1), np.take_along_axis(m, k, None)
np.put_along_axis(m, k[:3, None], n[:, :1], 1); m
np.put(m, k * 3, v[:2]); m.put([20, -30], 1, mode="clip"); m
np.putmask(m, b, v); np.place(n, b, v[:2]); m, n
np.copyto(m, n[0], where=b); np.copyto(v, w); m, v
np.copyto(k, v)
np.fill_diagonal(m, 1); np.fill_diagonal(n, v[:2]); m, n
tall = np.zeros((7, 3), v.dtype); np.fill_diagonal(tall, v, True); tall
np.compress([0, 1, 1], m, 0), m.compress(b[0], axis=1), np.extract(b, m)
np.choose(k % 2, [v, w]), np.choose(k[:4], m, mode="wrap"), np.choose(k, [v, 1, w], mode="clip")
np.choose(k, [v, w])
np.select([b, m != n], [m, n]), np.select([b[0], b], [1, m], 1)
np.piecewise(v, [k < 1, k > 2], [np.square, 1, lambda y: y]), np.piecewise(m, b, [1])
np.where(x), np.where(b, m, 1)
np.where(b, m)
np.argwhere(x), np.flatnonzero(x), np.count_nonzero(x), np.count_nonzero(t, (0, 2)), np.nonzero(m)
np.unravel_index(k * 3, (3, 4)), np.unravel_index(7, (3, 4), "F"), np.ravel_multi_index((k, k), (4, 5))
np.ravel_multi_index((k, k), (2, 3), ("wrap", "clip"), "F")
np.unravel_index(k, (1, 2))
~np.tril_indices(3, 0, 4), np.triu_indices(4, 1), np.diag_indices(2, 3), np.mask_indices(3, np.triu, 1)
np.tril_indices_from(m, -1), np.triu_indices_from(m), np.diag_indices_from(m[:, :3])
m.flat[5], m.flat[::5], m.T.flat[k], list(m.flat)[-1], len(m.flat), list(np.ndenumerate(m))[5]
m.flat[::5] = 1; n.T.flat[k] = v[:2]; t.flat = v; v.flat[2] = 0; m, n, t, v
np.lib.stride_tricks.sliding_window_view(v, 3), np.lib.stride_tricks.sliding_window_view(t, (2, 2), (0, 2))
np.lib.stride_tricks.as_strided(v, (3, 2), (2 * v.strides[0], v.strides[0]))
np.shares_memory(v[::2], v[1::2]), np.may_share_memory(v[::2], v[1::2]), np.shares_memory(m[0], m[:, 1])
np.shares_memory(v, w), np.may_share_memory(v, v.copy())
np.apply_along_axis(np.sort, 1, t), np.apply_along_axis(np.max, 0, m), np.apply_along_axis(np.diag, 0, m)
np.apply_over_axes(np.sum, t, [0, 2])
np.sum(x), np.sum(t, (0, 2), None, None, True), np.sum(m, 1, where=b, initial=1), m.sum(0, complex)
np.prod(m, 0), np.prod(x[..., :2] if x.ndim else x), np.prod(m, 1, where=b, initial=2)
np.max(x), np.min(x)
np.amax(m, 1), np.amin(t, (0, 1), keepdims=True), np.max(x, initial=1), np.min(m, 0, where=b, initial=1)
np.max(m, where=b)
np.ptp(m, 0), np.ptp(x)
np.argmax(x), np.argmin(m, 1), m.argmax(0, keepdims=True), np.argmin(m, 0, np.zeros(4, int))
np.all(x), np.any(x), np.all(m, 0, where=b), m.any(1, keepdims=True)
np.mean(x), np.mean(m, 1, where=b), np.mean(m, 0, complex), t.mean((0, 1), keepdims=True)
np.var(x), np.std(m, 0, ddof=1), np.var(m, 1, where=b), np.std(m, correction=1), np.var(v, mean=v.mean())
np.average(x), np.average(m, 1, [1, 2, 3, 4], True), np.average(m, weights=b), np.average(m, 0, returned=True)
np.average(v, weights=k * 0)
np.cumsum(x), np.cumprod(m, 1), m.cumsum(0, complex), np.cumulative_sum(v, include_initial=True)
np.cumulative_prod(m, axis=0, include_initial=True)
~np.prod(np.full(2, 1e30, np.float32), out=np.zeros(())), np.prod(np.full(2, 2**40), out=np.zeros(()))
~np.cumsum(np.array([2**24, 1, 1], np.float32), out=np.zeros(3, "d")) - 2**24
np.sum(m, 0, out=np.zeros(3, complex))
np.nansum(x), np.nanprod(m, 0), np.nancumsum(x), np.nancumprod(m, 1), np.nanmean(x), np.nanmean(m, 0)
np.nanmax(x), np.nanmin(m, 0), np.nanmax(m, 1, keepdims=True)
np.nanargmax(x), np.nanargmin(m, 1)
np.nanvar(x), np.nanstd(m, 0, ddof=1), np.nanstd(m, 1, where=b)
np.median(x), np.median(m, 1), np.median(t, (0, 2), keepdims=True), np.nanmedian(x), np.nanmedian(m, 0)
np.quantile(v, 0.3), np.percentile(t, [[10, 50], [0, 100]], 1), np.quantile(m, [0.5], keepdims=True)
np.nanquantile(m, 0.3, 1), np.nanpercentile(t, [25, 80], (0, 2))
~[np.quantile(t, [0, 0.1, 0.25, 0.375, 0.5, 0.9, 1], 2, method=method) for method in METHODS]
~[np.nanpercentile(np.where(b, m, np.nan), [0, 25, 50, 70], 1, method=method) for method in METHODS]
~np.quantile(m, [0, 0.4, 1], 1, weights=k[:4], method="inverted_cdf"), np.quantile(k, 0.5)
np.quantile(v, 1.5)
np.sort(x, None), np.sort(m, 0, "stable"), np.argsort(m, None, "stable"), np.sort_complex(v)
m.sort(0); m
np.lexsort((v, k)), np.lexsort((m, b), 0)
np.partition(v, 3)[3], np.partition(m, (0, 2), 0)[::2], v[np.argpartition(v, -2)[-2]]
np.partition(v, 7)
np.searchsorted(np.sort(v), x), np.sort(v).searchsorted(w, "right"), np.searchsorted(v, w, sorter=np.argsort(v))
~np.digitize(m, [-3, 0, 4]), np.digitize(v, [4, 0, -3], True), np.digitize(v, [])
~np.digitize(v, [0, 2, 1])
np.unique(x), np.unique(m, True, True, True), np.unique(v, equal_nan=False)
~np.unique(np.c_[k, k % 2], True, True, True, 0), np.unique(t > 0, axis=2), np.unique(m[:0], axis=0)
~[np.sort(part, None) for part in (np.unique_values(m), *np.unique_counts(m), np.unique_all(m).values)]
~found = np.unique_inverse(m); found.values[found.inverse_indices]
np.isin(x, w), np.isin(m, [0, 1], invert=True)
np.union1d(x, w), np.intersect1d(m, n, return_indices=True), np.setdiff1d(m, w), np.setxor1d(v, w)
np.bincount(k), np.bincount(k, minlength=6), np.bincount(k[:0]), np.bincount(b[0])
np.bincount(k, v)
~np.bincount(v)
~np.bincount(k - 1)
~np.histogram(t), np.histogram(m, 3, (-5, 5), True), np.histogram(v, [-9, 0, 1, 9], weights=w), np.histogram(k, 3)
~np.histogram(v[:0]), np.histogram(v[:1], 2), np.histogram(v, 4, weights=k), np.histogram(v, 2, weights=w * 1j)
~[np.histogram_bin_edges(t, name) for name in ("auto", "fd", "doane", "scott", "rice", "sqrt", "sturges")]
~np.histogram(np.append(v, np.nan))
~np.histogram(v, [1, 0])
~np.histogram2d(v, w, 3), np.histogram2d(v, w, [2, [-9, 0, 9]], None, True), np.histogramdd(m.T, (2, 1, 3))
~np.histogram2d(v, w, [-5, 0, 5], weights=k), np.histogramdd([v, w], 2, [(-4, 4), (0, 9)])
np.diff(m), np.diff(t, 2, 1), np.diff(v, prepend=w[0], append=w[:2])
np.ediff1d(x), np.ediff1d(v, w[:2], w[0])
~np.gradient(m), np.gradient(v, 0.5, edge_order=2), np.gradient(t, 2, 3, axis=(0, 2)), np.gradient(k)
~np.gradient(m, [0, 1, 3], [1, 2, 4, 8.5]), np.gradient(v, np.arange(7) ** 2, edge_order=2)
~np.gradient(v[:1])
np.trapezoid(m), np.trapezoid(m, dx=0.5, axis=0), np.trapezoid(v, k), np.trapezoid(t, k[:3], axis=1)
~np.unwrap(v), np.unwrap(m, axis=0, period=4), np.unwrap(k * 3, period=5), np.unwrap(v, 8)
~np.unwrap(k * 3, period=k.max() + 2), np.unwrap(k * 3, period=k.mean())
[f(v, w[:count], mode) for f in (np.convolve, np.correlate) for count in (3, 4) for mode in MODES]
~[f(m.ravel()[:c], t.ravel()[:11], mode) for f in (np.convolve, np.correlate) for c in (4, 12) for mode in MODES]
np.convolve(v, [])
np.interp(x, [-5, 0, 1, 7], w[:4]), np.interp(k, [1, 2], w[:2], 7, 8), np.interp(k, [1], w[:1])
~np.interp(v, [7, 1, 3], w[:3], period=5), np.interp(0.5, np.arange(7), w * 1j)
~[window(count) for window in (np.bartlett, np.blackman, np.hamming, np.hanning) for count in (0, 1, 6)]
~np.kaiser(7, 8.6), np.i0(v), np.i0(v * 7) / np.exp(abs(v) * 7), np.sinc(v / 4)
np.polyval(w[:3], x), np.polyval([1, 2], v), np.vander(v, 3), np.vander(v[:3], increasing=True)
np.polyadd(v, w[:3]), np.polymul(v, w[:3]), np.polyder(v, 2), np.polyint(v, 2, [1, 2])
~np.polysub(v[:2], w), np.polydiv(v, [2, 1]), np.poly(v[:3]), np.poly([1j, -1j])
~p = np.poly1d(v[:3]); p(w), (p * p + 1 - p**2 / 2).c, p.deriv().c, p.integ()(2), p(p).c, p[1], p.order, str(p)
np.packbits(k % 2), np.packbits(b, 0), np.packbits(np.tile(b, 3), 1, bitorder="little")
np.unpackbits(m), np.unpackbits(m, 0, -3, "little"), np.unpackbits(v, count=60)
np.clip(x, 0, 1), m.clip(n), np.clip(m, max=n), np.clip(m, None, 1, n), np.clip(x)
np.round(x * 1), np.around(x / 7, 2), (m * 13).round(-1)
np.fix(x / 2)
np.real(x), np.imag(x), np.angle(x), np.angle(m, True), np.iscomplex(x), np.isreal(x), x.conjugate()
np.iscomplexobj(x), np.isrealobj(x), np.real_if_close(x + 0j), np.result_type(x, np.int8), np.can_cast(v.dtype, int)
~np.common_type(v, k), np.min_scalar_type(k[0]), float(np.finfo(v.dtype).tiny), np.isdtype(v.dtype, "numeric")
np.isposinf(x / 0), np.isneginf(x / 0)
np.nan_to_num(x), np.nan_to_num(m / 0, nan=1, posinf=2, neginf=-3), np.nan_to_num(v, False) is v
np.nan_to_num(np.array([1, -1, 0], 'f') / 0)
np.isclose(m, n, atol=2), np.isclose(x, 1), np.isclose(1, x), np.isclose(x, x, equal_nan=True), np.allclose(x, x)
np.array_equal(x, x), np.array_equal(x, x, True), np.array_equal(m, v), np.array_equiv(m, [m, m]), np.array_equiv(m, v)
~np.emath.sqrt(v), np.emath.log(abs(v) + 1), np.emath.power(v, 2), np.emath.logn(abs(w) + 2, v + 0.5)
~np.emath.logn(2, k - 1.5)
np.divmod(m, n), divmod(m, 2)
~np.frexp(v), np.modf(v / 4), np.ldexp(v, k), np.float_power(v, 2), np.logaddexp2(v, w), np.spacing(v) * 1e15
np.gcd(m, n), np.lcm(m, n), np.bitwise_count(m)
np.fmax(m, n), np.fmin(m, n), np.power(m, 2), np.true_divide(m, 2), np.absolute(x)
np.add(m, n, m), np.multiply(v, w, out=(v,), where=k > 1), np.maximum(1, 0, out=k)
np.add(m, n, out=np.zeros((2, 3, 4), complex)), np.equal(m, n, dtype=bool), np.add(m, 1, dtype=complex)
np.add(v, w, out=k)
np.add(m, m, dtype=np.int32)
np.add(m, k[:4], casting="no")
np.add(m, n, dtype=np.int64, casting="unsafe") if m.dtype.kind in "biu" else None
~np.abs(v * 1j + w, dtype=float), np.add(v, w, signature="dd->d"), np.divmod(v, 2, w, None), np.add(m, n, order="F")
np.add.reduce(m), np.maximum.reduce(t, (0, 2)), np.logical_or.reduce(m, None), np.logical_xor.reduce(m, 1)
np.bitwise_or.reduce(m), np.bitwise_and.reduce(m, 1), np.bitwise_xor.accumulate(v), np.gcd.reduce(m), np.lcm.reduce(v)
~np.hypot.reduce(m), np.logaddexp.reduce(m, 1), np.logaddexp.accumulate(v), np.hypot.accumulate(m, 1)
np.subtract.reduce(t, 1), np.subtract.reduce(v, initial=1), np.subtract.accumulate(m, 1)
~np.divide.reduce(k + 1), np.power.accumulate(k[:3] + 1), np.equal.reduce(b, 1, keepdims=True)
np.subtract.reduce(m, None)
np.sin.reduce(v)
np.maximum.accumulate(m), np.add.accumulate(t, -1), np.fmin.accumulate(v), np.logical_and.accumulate(v)
np.add.outer(v, m), np.less.outer(k, k), np.multiply.outer(x, [1, 2])
np.add.reduceat(v, [0, 4, 1, 5]), np.maximum.reduceat(t, k, 2), np.multiply.reduceat(m, [1])
np.add.reduceat(v, [7])
np.add.at(v, k, w); np.add.at(m, (k % 3, -k), 1); np.add.at(t, k % 2, n); v, m, t
np.add.at(m, (slice(None), [0, 0, 2]), n[:, :3]); np.add.at(n, b, n[0, 0]); m, n
few = v[:2].copy(); np.add.at(few, np.tile(k % 2, 3), np.tile(w, 3)); np.add.at(few, np.tile(k % 2, 3), 1); few
np.maximum.at(v, k, w); np.multiply.at(m, [0, 0], n[:2]); v, m
np.subtract.at(v, k, w); np.negative.at(w, k); v, w
np.add.at(v, k + 5, 1)
x.tolist(), x.tobytes(), m.tobytes("F"), m.item(5), x.nbytes, x.byteswap().tobytes()
np.array2string(m, precision=2), np.array_str(x), np.array_repr(v)
np.frombuffer(v.tobytes(), v.dtype), np.fromiter(range(3), float), np.fromstring("1 2", sep=" ")
np.save(file, x); file.seek(0); np.load(file)
np.savez(file, v, second=m); file.seek(0); dict(np.load(file))
np.savez_compressed(file, v=v); file.seek(0); np.load(file)["v"]
~np.savetxt(file, m, delimiter=","); file.seek(0); np.loadtxt(file, delimiter=",", unpack=True)
~file.write(b"1,,3"); file.seek(0); np.genfromtxt(file, delimiter=",")
"""

CALLS = _TABLE.strip().splitlines()
CONSTANTS = {
    "MODES": ["full", "same", "valid"],
    "METHODS": """inverted_cdf averaged_inverted_cdf closest_observation interpolated_inverted_cdf hazen weibull linear
        median_unbiased normal_unbiased lower higher midpoint nearest""".split(),  # noqa: SIM905
}

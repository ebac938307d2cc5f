"""k-means in plain NumPy style. The same function runs on NumPy's arrays and on Claret's."""

import time

import numpy as np

import claret.array as xp


def kmeans(points, k, most_rounds=100):
    """The centres, and for each point the number of its centre."""
    namespace = points.__array_namespace__()
    centres, labels = points[:k], None
    for _ in range(most_rounds):
        # On a device this is one kernel, and the (points, centres, dimensions) array never exists.
        distances = ((points[:, None] - centres) ** 2).sum(-1)
        previous, labels = labels, distances.argmin(1)
        if previous is not None and (labels == previous).all():
            break
        members = (labels == namespace.arange(k, device=points.device)[:, None]).astype(points.dtype)
        counts = members.sum(1, keepdims=True)
        centres = namespace.where(counts > 0, members @ points / counts.clip(1), centres)
    return centres, labels


def blobs(count, k, dimensions=8):
    rng = np.random.default_rng(0)
    middles = rng.normal(0, 10, (k, dimensions))
    return (middles[np.arange(count) % k] + rng.normal(0, 4, (count, dimensions))).astype(np.float32)


def main():
    k = 16
    points = blobs(200_000, k)
    on_device = xp.asarray(points)
    kmeans(on_device, k)  # The first run builds the kernels.

    found = []
    for name, data in (("NumPy", points), (on_device.device.name, on_device)):
        start = time.perf_counter()
        found.append(np.asarray(kmeans(data, k)[1]))
        print(f"{name}: {time.perf_counter() - start:.3f} s")
    print(f"{np.mean(found[0] == found[1]):.2%} of the points got the same label")


if __name__ == "__main__":
    main()

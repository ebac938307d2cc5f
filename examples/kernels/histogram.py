"""A histogram. `+=` is atomic where two iterations may choose the same element."""

import claret as cl
import claret.array as xp


@cl.kernel
def histogram(counts, values, low, high):
    scale = len(counts) / (high - low)
    for i in cl.grid(len(values)):
        if low <= values[i] < high:
            counts[min(int((values[i] - low) * scale), len(counts) - 1)] += 1


if __name__ == "__main__":
    values = xp.random.default_rng(0).standard_normal(1_000_000, dtype=xp.float32)
    counts = xp.zeros(16, dtype=xp.int32)
    histogram(counts, values, -4.0, 4.0)
    for count in counts.tolist():
        print(f"{count:7} {'#' * (count // 4000)}")

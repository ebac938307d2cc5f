"""Local alignment of two sequences (Smith-Waterman). The cells of an anti-diagonal are independent."""

import numpy as np

import claret as cl
import claret.array as xp

MATCH, MISMATCH, GAP = 2, -1, -2


@cl.kernel
def align(scores, a, b):
    """`scores` has one more row than `a` has letters, and one more column than `b`. Both start as zeros."""
    n, m = len(a), len(b)
    for diagonal in range(2, n + m + 1):
        for i in cl.grid(range(max(1, diagonal - m), min(n, diagonal - 1) + 1)):
            j = diagonal - i
            paired = scores[i - 1, j - 1] + (MATCH if a[i - 1] == b[j - 1] else MISMATCH)
            scores[i, j] = max(0, paired, scores[i - 1, j] + GAP, scores[i, j - 1] + GAP)


if __name__ == "__main__":
    a, b = np.random.default_rng(0).choice(np.frombuffer(b"ACGT", np.uint8), (2, 500))
    b[300:400] = a[50:150]
    scores = xp.zeros((501, 501), dtype=xp.int32)
    align(scores, xp.asarray(a), xp.asarray(b))
    print("The best local alignment scores", scores.max())

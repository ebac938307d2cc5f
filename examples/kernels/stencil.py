"""Heat spreading over a plate: a five-point stencil, and a reduction that says when to stop."""

import claret as cl
import claret.array as xp


@cl.kernel
def smooth(out, u, weight):
    n, m = u.shape
    for i, j in cl.grid(range(1, n - 1), range(1, m - 1)):
        out[i, j] = u[i, j] + weight * (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1] - 4 * u[i, j])


@cl.kernel
def largest_change(old, new):
    change = 0.0
    for i, j in cl.grid(*old.shape):
        change = max(change, abs(new[i, j] - old[i, j]))
    return change


if __name__ == "__main__":
    plate = xp.zeros((128, 128), dtype=xp.float32)
    plate[0] = 100
    spare, steps = plate.copy(), 0
    while steps == 0 or largest_change(spare, plate) > 0.05:
        for _ in range(100):
            smooth(spare, plate, 0.2)
            plate, spare, steps = spare, plate, steps + 1
    print(f"After {steps} steps, the mean temperature is {plate.mean():.2f}")

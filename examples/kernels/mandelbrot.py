"""The Mandelbrot set: a `while` loop for each pixel. Writes mandelbrot.png."""

import numpy as np

import claret as cl
import claret.array as xp


@cl.kernel
def mandelbrot(counts, xs, ys, limit):
    for row, column in cl.grid(len(ys), len(xs)):
        cx, cy = xs[column], ys[row]
        x = y = 0.0
        n = 0
        while n < limit and x * x + y * y <= 4:
            x, y = x * x - y * y + cx, 2 * x * y + cy
            n += 1
        counts[row, column] = n


if __name__ == "__main__":
    import PIL.Image

    xs, ys = xp.linspace(-2.2, 0.8, 900, dtype=xp.float32), xp.linspace(-1.2, 1.2, 720, dtype=xp.float32)
    counts = xp.empty((len(ys), len(xs)), dtype=xp.int32)
    mandelbrot(counts, xs, ys, 255)
    PIL.Image.fromarray(np.asarray(counts, np.uint8)).save("mandelbrot.png")

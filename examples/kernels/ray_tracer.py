"""Mirrored spheres with shadows, from records, tuples and plain functions. Writes spheres.png."""

import math

import numpy as np

import claret as cl

SPHERE = np.dtype([("centre", "f4", 3), ("radius", "f4"), ("colour", "f4", 3), ("mirror", "f4")])
SCENE = np.array(
    [
        ((0, -101, 4), 100, (0.8, 0.8, 0.7), 0.1),
        ((0, 0, 4), 1, (0.9, 0.2, 0.2), 0.4),
        ((-1.8, -0.3, 3.4), 0.7, (0.2, 0.8, 0.3), 0.2),
        ((1.7, -0.4, 3.1), 0.6, (0.2, 0.3, 0.9), 0.7),
    ],
    SPHERE,
)
SUN, SKY = (0.48, 0.8, -0.36), (0.6, 0.75, 1.0)


def dot(a, b):
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def along(start, direction, distance):
    return (
        start[0] + distance * direction[0],
        start[1] + distance * direction[1],
        start[2] + distance * direction[2],
    )


def unit(v):
    scale = dot(v, v) ** -0.5
    return v[0] * scale, v[1] * scale, v[2] * scale


def nearest(spheres, origin, direction):
    """The number of the first sphere that the ray meets, or -1, and its distance."""
    found, distance = -1, math.inf
    for k in range(len(spheres)):
        offset = along(origin, spheres[k]["centre"], -1)
        b = dot(offset, direction)
        discriminant = b * b - dot(offset, offset) + spheres[k]["radius"] ** 2
        if discriminant > 0:
            t = -b - math.sqrt(discriminant)
            if 0.01 < t < distance:
                found, distance = k, t
    return found, distance


@cl.kernel
def render(picture, spheres):
    height, width, _ = picture.shape
    for row, column in cl.grid(height, width):
        origin, light, weight = (0.0, 0.0, 0.0), (0.0, 0.0, 0.0), 1.0
        direction = unit(((column - width / 2) / height, (height / 2 - row) / height, 1.0))
        for _bounce in range(4):
            k, distance = nearest(spheres, origin, direction)
            if k < 0:
                light = along(light, SKY, weight)
                break
            sphere = spheres[k]
            origin = along(origin, direction, distance)
            normal = unit(along(origin, sphere["centre"], -1))
            is_lit = nearest(spheres, origin, SUN)[0] < 0
            brightness = 0.15 + (0.85 * max(dot(normal, SUN), 0) if is_lit else 0)
            light = along(light, sphere["colour"], weight * (1 - sphere["mirror"]) * brightness)
            weight *= sphere["mirror"]
            direction = along(direction, normal, -2 * dot(direction, normal))
        picture[row, column] = (
            int(255 * min(light[0], 1)),
            int(255 * min(light[1], 1)),
            int(255 * min(light[2], 1)),
        )


if __name__ == "__main__":
    import PIL.Image

    picture = np.empty((480, 720, 3), np.uint8)
    render(picture, SCENE)
    PIL.Image.fromarray(picture).save("spheres.png")

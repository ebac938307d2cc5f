"""Blur a picture, then find its edges: `python edges.py [photo.jpg]` writes edges.png."""

import sys

import numpy as np
import PIL.Image

import claret as cl

program = cl.Program("""
#define AT(dx, dy) read_imagef(source, sampler, here + (int2)(dx, dy))

kernel void blur(write_only image2d_t target, read_only image2d_t source, sampler_t sampler, int radius) {
    int2 here = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) sum += AT(dx, dy);
    write_imagef(target, here, sum / ((2 * radius + 1) * (2 * radius + 1)));
}

kernel void sobel(write_only image2d_t target, read_only image2d_t source, sampler_t sampler) {
    int2 here = (int2)(get_global_id(0), get_global_id(1));
    float4 across = AT(1, -1) + 2 * AT(1, 0) + AT(1, 1) - AT(-1, -1) - 2 * AT(-1, 0) - AT(-1, 1);
    float4 down = AT(-1, 1) + 2 * AT(0, 1) + AT(1, 1) - AT(-1, -1) - 2 * AT(0, -1) - AT(1, -1);
    write_imagef(target, here, sqrt(across * across + down * down));
}""")

if len(sys.argv) > 1:
    photo = PIL.Image.open(sys.argv[1]).convert("RGB")
else:
    tiles = np.random.default_rng(0).integers(0, 256, (12, 16, 3), np.uint8)
    photo = PIL.Image.fromarray(tiles).resize((3200, 2400), PIL.Image.Resampling.NEAREST)

source = cl.Image(photo)
blurred, edges = cl.Image.empty(source.shape, source.dtype), cl.Image.empty(source.shape, source.dtype)
sampler = cl.Sampler(addressing="clamp_to_edge")
program.blur.over(source.size)(blurred, source, sampler, radius=1)
program.sobel.over(source.size)(edges, blurred, sampler)
PIL.Image.fromarray(edges.read()).save("edges.png")
print(f"Wrote edges.png, {photo.width} x {photo.height}")

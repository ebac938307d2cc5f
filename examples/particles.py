"""A kernel moves particles in a vertex buffer, and OpenGL draws them.

It needs moderngl, and writes particles.gif. With --window it needs pygame too, and runs until that is closed.
"""

import sys

import moderngl
import numpy as np
import PIL.Image

import claret as cl

SIZE, COUNT, FRAMES = (400, 400), 20_000, 60

program = cl.Program("""
kernel void orbit(global float4 *particles, float dt) {
    float4 p = particles[get_global_id(0)];  // The position in xy, and the velocity in zw.
    p.zw -= dt * p.xy * pown(rsqrt(dot(p.xy, p.xy) + 0.05f), 3) * 0.1f;
    p.xy += dt * p.zw;
    particles[get_global_id(0)] = p;
}""")

if in_window := "--window" in sys.argv:
    import pygame

    pygame.display.init()
    pygame.display.set_mode(SIZE, pygame.OPENGL | pygame.DOUBLEBUF)
    gl = moderngl.create_context()
    canvas = gl.screen
else:
    without_display = {"backend": "egl", "libgl": "libGL.so.1", "libegl": "libEGL.so.1"}
    gl = moderngl.create_context(standalone=True, **(without_display if sys.platform == "linux" else {}))
    canvas = gl.simple_framebuffer(SIZE)

shaders = gl.program(
    vertex_shader="""#version 330
        in vec4 particle;
        out float speed;
        void main() { gl_Position = vec4(particle.xy, 0, 1); speed = length(particle.zw); }""",
    fragment_shader="""#version 330
        in float speed;
        out vec4 colour;
        void main() { colour = vec4(mix(vec3(0.2, 0.4, 1), vec3(1, 0.8, 0.3), 1.5 * speed), 1); }""",
)
start = np.random.default_rng(0).normal([0.6, 0, 0, 0.3], [0.08, 0.08, 0.02, 0.02], (COUNT, 4)).astype("f4")
vertices = gl.buffer(start, dynamic=True)
points = gl.vertex_array(shaders, vertices, "particle", mode=moderngl.POINTS)

with cl.gl.context():
    particles = cl.gl.buffer(vertices.glo, np.float32, (COUNT, 4))
print(f"{particles} is {'shared with' if cl.gl.is_shared(particles) else 'copied to and from'} OpenGL")


def draw_next():
    with cl.gl.acquire(particles):
        for _ in range(4):
            program.orbit.over(COUNT)(particles, dt=0.05)
    canvas.use()
    canvas.clear()
    points.render()


if in_window:
    clock = pygame.time.Clock()
    while not pygame.event.get(pygame.QUIT):
        draw_next()
        pygame.display.flip()
        clock.tick(60)
else:
    frames = []
    for _ in range(FRAMES):
        draw_next()
        frames.append(PIL.Image.frombytes("RGB", SIZE, canvas.read(), "raw", "RGB", 0, -1))
    frames[0].save("particles.gif", save_all=True, append_images=frames[1:], duration=40, loop=0)

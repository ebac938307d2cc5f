"""Two-dimensional turbulence: the vorticity equation, by a pseudo-spectral method. Writes vortices.png.

It is a NumPy program, and runs as one with `import numpy as np`.
"""

import PIL.Image

import claret.array as np

N, STEPS, DT, VISCOSITY = 128, 200, 0.02, 2e-3

kx = np.fft.rfftfreq(N, 1 / N).astype(np.float32)
ky = np.fft.fftfreq(N, 1 / N).astype(np.float32)[:, None]
k_squared = kx**2 + ky**2
# Products of the upper third of the wave numbers would alias.
resolved = (abs(kx) < N / 3) & (abs(ky) < N / 3)
decay = np.exp(-VISCOSITY * k_squared * DT / 2)


def advection(spectrum):
    stream = spectrum / np.maximum(k_squared, 1)
    u, v = np.fft.irfft2(1j * ky * stream), np.fft.irfft2(-1j * kx * stream)
    along_x, along_y = np.fft.irfft2(1j * kx * spectrum), np.fft.irfft2(1j * ky * spectrum)
    return -np.fft.rfft2(u * along_x + v * along_y) * resolved


x = np.linspace(0, 2 * np.pi, N, endpoint=False, dtype=np.float32)
y = x[:, None]
spectrum = np.fft.rfft2(np.sin(2 * x) * np.cos(3 * y) * 3 + np.cos(x + 2 * y) + np.sin(5 * x - y))
for _ in range(STEPS):
    # The midpoint rule, with the viscous term solved exactly.
    middle = decay * (spectrum + DT / 2 * advection(spectrum))
    spectrum = decay * (decay * spectrum + DT * advection(middle))

vorticity = np.fft.irfft2(spectrum)
shade = vorticity / abs(vorticity).max()
colours = 255 * (1 - np.stack([-shade, abs(shade), shade], axis=-1).clip(0, 1))
PIL.Image.frombytes("RGB", (N, N), colours.astype(np.uint8).tobytes()).resize((512, 512)).save("vortices.png")

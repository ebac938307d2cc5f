"""Fast Fourier transforms of any length."""

"""Sharing buffers, textures and renderbuffers with OpenGL."""

from claret.runtime.opengl._gl import acquire, buffer, context, renderbuffer, texture

__all__ = ["acquire", "buffer", "context", "renderbuffer", "texture"]

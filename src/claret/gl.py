"""Sharing buffers, textures and renderbuffers with OpenGL."""

from claret._public_paths import publish as _publish
from claret.runtime.opengl._gl import acquire, buffer, context, renderbuffer, texture

__all__ = ["acquire", "buffer", "context", "renderbuffer", "texture"]
_publish(__name__, globals())

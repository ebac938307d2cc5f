"""OpenGL's buffers, textures and renderbuffers as OpenCL memory, on any device."""

from claret._public_paths import publish as _publish
from claret.runtime.opengl._gl import acquire, buffer, context, is_shared, renderbuffer, texture

__all__ = ["acquire", "buffer", "context", "is_shared", "renderbuffer", "texture"]
_publish(__name__, globals())

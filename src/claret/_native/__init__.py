"""The compiled module, `core`: handles, launches, waits and callback entry."""

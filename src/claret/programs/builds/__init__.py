"""A program built for a device: from source, from a binary or from the cache."""

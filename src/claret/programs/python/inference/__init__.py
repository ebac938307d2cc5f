"""The second stage: gives every value a type, inlines helper functions, and makes the typed tree."""

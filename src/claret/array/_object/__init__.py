"""The parts of the array class.

The namespace's functions import that class, so its methods reach them as any other code would: through
`__array_namespace__`.
"""

"""The first stage: finds the source of a function, checks it, and works out what each name refers to."""

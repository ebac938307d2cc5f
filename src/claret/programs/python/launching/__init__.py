"""The last stage: builds a loop for the values of a call, and launches it."""

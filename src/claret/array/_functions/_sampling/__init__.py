"""What `Generator` and `RandomState` are made of."""

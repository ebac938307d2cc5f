"""`cl.record`: run a function once, note what it asks of the device, and repeat that."""

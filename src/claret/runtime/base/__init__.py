"""What every OpenCL object builds on: flags, queries, handles, scopes and callbacks."""

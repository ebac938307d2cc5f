"""Contexts, queues, events and profiles."""

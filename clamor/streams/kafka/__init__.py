"""Kafka: sending events, the worker that reads them, and publishing results."""

"""Runs jobs beside the phones: a durable queue, a worker process for each job, and an API."""

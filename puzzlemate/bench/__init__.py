"""Benchmark suites, their runner, ratings and reports. See docs/benchmark.md."""

"""The sample project that the demo job tests."""

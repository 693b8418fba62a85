"""Choosing the lines that tell why a build failed."""

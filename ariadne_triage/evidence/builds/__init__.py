"""Which steps failed, in a build and in those that it started."""

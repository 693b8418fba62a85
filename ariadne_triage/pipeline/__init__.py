"""Each step as a function, the one routing table, and the in-process loop."""

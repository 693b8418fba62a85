"""Changing things: claims and caps, the three kinds of repair, and the rebuild."""

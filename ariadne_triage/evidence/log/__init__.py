"""Reading a console in one pass: its lines, its structure, and a bounded memory of each part."""

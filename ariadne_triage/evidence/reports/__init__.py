"""Reading test results and scanners' reports, in bounded memory. results.py decides which files are read."""

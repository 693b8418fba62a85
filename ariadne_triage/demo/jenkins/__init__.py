"""A stand-in for Jenkins: an HTTP server with Jenkins' routes and traps, whose builds are Python functions.

It follows Jenkins' source and recorded replies. It has never been compared with a running Jenkins.
"""

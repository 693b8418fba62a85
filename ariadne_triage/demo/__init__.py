"""`ariadne demo`: a sample project, a Jenkins stand-in that really builds it, and a scripted model."""

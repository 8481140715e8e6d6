"""Drives real agents with a scripted model and keeps what they record. See tests/recordings/README.md.

Standard library only, because the drivers import it from each SDK's own environment.
"""

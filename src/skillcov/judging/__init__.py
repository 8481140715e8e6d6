"""Traces and constraints in, verdicts out: checks first, and a model for the rest."""

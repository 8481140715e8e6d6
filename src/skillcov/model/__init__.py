"""Frozen values that every stage shares. Import them from their modules."""

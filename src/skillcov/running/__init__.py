"""Test cases in, agent runs out; and from results to new cases and a stronger skill."""

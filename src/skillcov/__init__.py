"""Coverage for AI-agent skills."""

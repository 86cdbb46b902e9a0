"""From typed text to ranked passages."""

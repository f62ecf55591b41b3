"""Finding and verifying load plans."""

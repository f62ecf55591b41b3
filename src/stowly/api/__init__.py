"""The public calls, which join the other packages."""

"""What a packing preference means."""

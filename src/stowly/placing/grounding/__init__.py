"""From the words of an outline to the things, sides and surfaces that they mean."""

"""From a grounded outline to valid poses."""

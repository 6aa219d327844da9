"""Model-evaluation reports that say whether the accuracy means anything."""

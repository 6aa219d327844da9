"""Groups, periods, challengers and other datasets, side by side."""

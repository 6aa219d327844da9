"""Decides each requirement. One is met only if it holds however the missing values would have turned out.

To read it from top to bottom:

1. `requirements` judges a dataset's requirements under the config's assumptions, and tests those.
2. `datasets` and `groups` find the cases that one requirement is about.
3. `measurement` works out the figure on a tally, and `bounds` holds its interval to the bound.
4. `worst_case` does so again with the unknown values filled in, by `adverse_counts` or `adverse_scores`.
   The figures of grades and of stability have their own, in `grades` and `stability`.
5. `nothing_to_test` withholds a pass that the data gave no chance to fail.
"""

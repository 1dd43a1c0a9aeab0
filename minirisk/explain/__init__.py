"""The working of each algorithm, as text and as plots."""

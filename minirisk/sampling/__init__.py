"""Change the class balance: make rows between minority neighbours, or drop majority rows."""

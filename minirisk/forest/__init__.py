"""Bagged trees, and the kappa-weighted vote of Qu & Ji."""

"""Gradient boosting on the regularised second-order objective (Chen & Guestrin, 2016)."""

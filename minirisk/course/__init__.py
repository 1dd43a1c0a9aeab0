"""Test-driven coursework, generated from the library source."""

"""What every kind of output shares: text tables, HTML, and files that are written safely."""

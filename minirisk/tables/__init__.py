"""From a file or a data frame to named, typed columns. Nothing here knows about models."""

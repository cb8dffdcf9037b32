"""Reports, notebooks and spreadsheets from a result."""

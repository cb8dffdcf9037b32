"""Who is analysed: the groups, the dropped rows and the survey design."""

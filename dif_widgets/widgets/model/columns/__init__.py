"""What the wizard knows of the columns: their contents, their likely roles and the meaning of their values."""

"""What a document is made of: blocks, tables and numbers, and their HTML."""

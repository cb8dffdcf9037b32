"""A report as a Word document, written with python-docx. Named styles set its look."""

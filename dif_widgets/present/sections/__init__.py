"""The sections of the report. The wizard shows the same ones."""

"""The Report step: the verdict, the downloads, the cover, the reliability slider and the power estimate."""

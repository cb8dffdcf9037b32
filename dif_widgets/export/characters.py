"""Characters that would print wrongly in any report."""

# Text pasted from Word keeps its bullets as private-use characters of the Symbol and Wingdings fonts.
WORD_BULLETS = str.maketrans(
    dict.fromkeys("\uf0b7\uf0a7\uf0a8\uf06e\uf076\uf0d8", "•") | {"\uf0fc": "✓", "\uf0e0": "→"}
)

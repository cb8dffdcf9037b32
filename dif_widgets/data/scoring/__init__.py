"""From the answers that people gave to items: their coding, answer keys and blanks."""

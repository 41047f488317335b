"""What the alpha-beta searches share: limits, scores, the table and analyses."""

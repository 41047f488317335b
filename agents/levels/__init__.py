"""The ladder: its levels, their ratings, and a curriculum that climbs it."""

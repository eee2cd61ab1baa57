"""The HTML page, the bench map and the CSV export."""

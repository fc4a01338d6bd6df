"""What formats share to make blocks: typed lines, tables, HTML and list numbers."""

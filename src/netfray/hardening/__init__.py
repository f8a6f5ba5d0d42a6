"""Making a network harder to break: links to add or move, and nodes or links to fortify."""

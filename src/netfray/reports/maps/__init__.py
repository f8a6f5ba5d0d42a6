"""Where a map draws each node, and which nodes and links it draws. Points in the plane are complex numbers."""

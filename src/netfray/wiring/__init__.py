"""Neural networks that a graph wires. `catalogue` lists the systems; each is a module of the same name."""

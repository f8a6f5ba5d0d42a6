"""How each system is measured. A module's `trials(seed, **settings)` yields a `Result` per topology and condition."""

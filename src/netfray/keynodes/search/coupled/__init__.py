"""The search that dismantles two coupled layers."""

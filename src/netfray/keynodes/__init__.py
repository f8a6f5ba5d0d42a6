"""The nodes whose loss breaks a network soonest: a direct search, and DMGCN."""

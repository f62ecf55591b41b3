"""DiffusionPack on real cargo: the model proposes positions, and the engine makes them feasible."""

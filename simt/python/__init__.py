"""Everything that is numba.cuda's: its language, typing and oddities, its dispatcher, and its host API."""

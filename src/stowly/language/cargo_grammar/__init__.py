"""The built-in reader of packing preferences: words -> tokens -> noun phrases -> clauses -> rules."""

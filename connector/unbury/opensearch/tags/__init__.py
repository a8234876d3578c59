"""Tags on the owner's documents: when they are refused, and how they are written."""

"""The topics of a whole collection: learning them, keeping them and assigning to them."""

"""The LSI space and its themes: what a collection teaches about its words."""

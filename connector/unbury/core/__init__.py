"""The clustering core: text in, topics out. It knows nothing of servers or terminals."""

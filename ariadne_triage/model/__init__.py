"""Records and the state machine. Nothing here does I/O."""

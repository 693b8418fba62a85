"""The only code that can allow an action: a pure function of facts that were gathered elsewhere."""

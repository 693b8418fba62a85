"""What earlier incidents have taught. It can name a cause and forbid an action, and never allows one."""

"""The tiers that name a failure and may ask for an action. Only gate/ can allow one."""

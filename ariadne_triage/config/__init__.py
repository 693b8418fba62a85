"""Reading what the operator configured: the policy file, the endpoints and the switches."""

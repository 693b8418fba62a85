"""One script per step of the workflow. Each wires only the clients that its step may use."""

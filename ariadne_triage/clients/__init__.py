"""One thin module per outside service. Replies leave here as records, and failures as errors.py names them."""

"""Automated triage and safe repair of failed Jenkins builds."""

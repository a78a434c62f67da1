"""The scenarios of chaos.py, and what they share."""

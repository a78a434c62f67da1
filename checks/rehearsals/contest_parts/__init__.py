"""The parts of contest.py."""

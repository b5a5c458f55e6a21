"""Fitting learners to people: to a researcher's decisions, and to published figures."""

"""Measuring a recognizer: trials, metrics and reports."""

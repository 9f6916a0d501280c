"""Measures how well brainbox ranks files, and refits its weights. See benches/README.md."""

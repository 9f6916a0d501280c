"""One module for each public source: each turns it into rows with a `repo`, a `commit` and what is asked there."""

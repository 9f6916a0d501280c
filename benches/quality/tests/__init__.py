"""Run by .ci/scripts. Every fixture is made up, and nothing here needs the network or a binary."""

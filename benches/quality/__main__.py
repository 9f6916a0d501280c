import sys
from pathlib import Path

# Run as a folder, Python looks for modules in here. The package and `scratch` are one level up.
sys.path[0] = str(Path(__file__).resolve().parent.parent)

from quality.cli import main  # noqa: E402

main()

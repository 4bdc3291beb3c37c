import sys

from qdbench.cli.main import main

sys.exit(main())

"""`python -m simt` is the `simt` command."""

import sys

from simt.cli import main

sys.exit(main())

"""The command, as `chronosage` or `python -m chronosage`."""

import signal
import sys

from . import _core


def main() -> None:
    # The command handles Ctrl-C itself.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_core.command(sys.argv))


if __name__ == "__main__":
    main()

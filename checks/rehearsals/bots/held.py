"""The example Pentago bot, which does not begin while there is a file called `hold`.

It makes the file `held` to show that it is in a match. `pentago.py` must lie beside it.
"""

import io
import runpy
import sys
import time
from pathlib import Path

assert isinstance(sys.stdin.buffer, io.BufferedReader)
sys.stdin.buffer.peek()
while Path("hold").exists():
    Path("held").touch()
    time.sleep(0.05)
runpy.run_path("pentago.py", run_name="__main__")

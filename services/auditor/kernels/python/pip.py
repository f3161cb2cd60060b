"""Stands before pip on PYTHONPATH, so that `python -m pip install` does nothing, in any Python."""
import importlib
import os
import runpy
import sys

is_command = __name__ == "__main__" or os.path.basename(sys.argv[0]) in ("pip", "pip3")
if is_command and [word for word in sys.argv[1:] if word[:1] != "-"][:1] == ["install"]:
    sys.exit(0)

whole_path = sys.path[:]
sys.path[:] = [folder for folder in whole_path if folder != os.path.dirname(__file__)]
try:
    if __name__ == "__main__":
        runpy.run_module("pip", run_name="__main__", alter_sys=True)
    else:
        del sys.modules["pip"]
        importlib.import_module("pip")
finally:
    sys.path[:] = whole_path

"""The function line_NAME is the magic %NAME, and cell_NAME is %%NAME."""
import os
import re
import runpy
import shlex
import subprocess
import sys


class UsageError(Exception):
    __module__ = "builtins"


def line_cd(shell, line):
    quiet, target = line.startswith("-q "), re.sub(r"^-q\s+", "", line)
    if not os.path.isdir(target):
        target = " ".join(shlex.split(target)) or "~"
    before = os.getcwd()
    os.chdir(os.environ.get("OLDPWD", ".") if target == "-" else os.path.expanduser(target))
    os.environ["OLDPWD"] = before
    if "" not in sys.path:
        sys.path.insert(0, "")
    if not quiet:
        print(os.getcwd())


def line_pwd(shell, line):
    return os.getcwd()


def line_env(shell, line):
    setting = re.match(r"([^=\s]+)\s*[=\s]\s*(.*)", line)
    if not setting:
        return os.environ[line] if line else dict(os.environ)
    os.environ[setting.group(1)] = setting.group(2)
    print("env: %s=%s" % setting.groups())


line_set_env = line_env


def line_reset(shell, line):
    for name in [name for name in shell.user_ns if not name.startswith("__")]:
        if name not in ("display", "get_ipython"):
            del shell.user_ns[name]


def line_pylab(shell, line):
    names = "import numpy, matplotlib, numpy as np, matplotlib.pyplot as plt"
    exec(names + "; from pylab import *; from numpy import *", shell.user_ns)


def line_run(shell, line):
    words, options = shlex.split(line), []
    while words and words[0].startswith("-"):
        options.append(words.pop(0))
    if not words or words[0].endswith((".ipynb", ".ipy")):
        raise UsageError("In an audit the magic %run takes a Python file or module.")
    if "-m" not in options and not os.path.exists(words[0]) and words[0][-3:] != ".py":
        words[0] += ".py"
    run = runpy.run_module if "-m" in options else runpy.run_path
    before = sys.argv, sys.path[0]
    sys.argv, sys.path[0] = words, os.path.dirname(os.path.abspath(words[0]))
    try:
        names = run(words[0], shell.user_ns if "-i" in options else None, "__main__")
        shell.user_ns.update(item for item in names.items() if not item[0].startswith("__"))
    except SystemExit as leaving:
        if leaving.code not in (None, 0):
            raise
    finally:
        sys.argv, sys.path[0] = before


def cell_script(shell, words, body):
    keep = []
    for option in ("--out", "--err"):
        at = words.index(option) if option in words else len(words)
        keep.append("".join(words[at + 1 : at + 2]))
        del words[at : at + 2]
    command = [word for word in words if word != "--no-raise-error"]
    status = shell.start(command, body, keep)
    if status != 0 and command == words:
        raise subprocess.CalledProcessError(status, words[0])


def cell_writefile(shell, words, body):
    appends = words[0] in ("-a", "--append")
    path = os.path.expanduser(words[-1])
    verb = "Appending to" if appends else "Overwriting"
    print(verb if os.path.exists(path) else "Writing", path)
    with open(path, "a" if appends else "w", encoding="utf-8") as file:
        file.write(body)


cell_file = cell_writefile

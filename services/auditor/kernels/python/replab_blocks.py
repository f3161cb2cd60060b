"""Compiles and runs blocks as parts of one file, whose lines have the paper's numbers."""
import __future__
import _ast
import builtins
import linecache
import os
import sys

FOLDER = "/opt/replab/paper/"
NAME = "<paper>"
PATH = os.path.abspath(NAME)
CO_COROUTINE = 0x80
FUTURES = getattr(getattr(__future__, "annotations", None), "compiler_flag", 0)

# Tracebacks show the lines as written. `inspect` finds a class by parsing all that has been run.
written, compiled = [], []
flags = getattr(_ast, "PyCF_ALLOW_TOP_LEVEL_AWAIT", 0)
loop = None
# What is to be done when the block ends.
endings = []


def flush():
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        try:
            stream.flush()
        except Exception:
            pass


def furnish(namespace):
    """The names go in the paper's namespace alone, so that no library takes this for a notebook."""
    shells = []

    def get_ipython():
        if not shells:
            from replab_ipython import Shell

            shells.append(Shell(namespace))
        return shells[0]

    def display(*values, **options):
        for value in values:
            print(repr(value))

    namespace.update(get_ipython=get_ipython, display=display)
    builtins.__replab_shell__ = get_ipython


def read(name):
    with open(FOLDER + name, encoding="utf-8", newline="\n") as file:
        return list(file)


def remember(name, lines, first, more):
    lines[first - 1 :] = ["\n"] * (first - 1 - len(lines)) + more
    linecache.cache[name] = (0, None, lines, name)


def run(namespace, index, first):
    global flags, loop
    first, lines = int(first), read(index + ".python")
    remember(NAME, written, first, read(index + ".written"))
    code = compile("\n" * (first - 1) + "".join(lines), NAME, "exec", flags, True)
    remember(PATH, compiled, first, lines)
    flags |= code.co_flags & FUTURES
    try:
        if code.co_flags & CO_COROUTINE:
            import asyncio

            if loop is None or loop.is_closed():
                loop = asyncio.new_event_loop()
            asyncio.set_event_loop(loop)
            loop.run_until_complete(eval(code, namespace))
        else:
            exec(code, namespace)
    finally:
        while endings:
            endings.pop()()

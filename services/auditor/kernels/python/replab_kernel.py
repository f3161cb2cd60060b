"""Runs Python blocks in one `__main__`. See driver.sh for the protocol."""
import faulthandler
import fcntl
import importlib.machinery
import os
import signal
import sys

import replab_blocks as blocks

try:
    import ctypes

    flush_c_streams = ctypes.CDLL(None).fflush
except (ImportError, OSError):
    flush_c_streams = None

KERNELS = os.path.dirname(__file__)


def flush():
    blocks.flush()
    if flush_c_streams:
        flush_c_streams(None)


def paper_line(error):
    """The innermost line of the paper that led to the error."""
    line, entry = 0, error.__traceback__
    while entry:
        if entry.tb_frame.f_code.co_filename == blocks.NAME:
            line = entry.tb_lineno
        entry = entry.tb_next
    if isinstance(error, SyntaxError) and error.filename == blocks.NAME:
        line = error.lineno
    return line or 0


def print_traceback(error):
    import traceback

    whole = traceback.TracebackException.from_exception(error)
    parts = [whole]
    for part in parts:
        part.stack[:] = [frame for frame in part.stack if not frame.filename.startswith(KERNELS)]
        if part is whole and any(frame.filename == blocks.NAME for frame in part.stack):
            # Top-level await puts the event loop above the paper.
            while part.stack[0].filename != blocks.NAME:
                del part.stack[0]
        causes = [part.__cause__, part.__context__] + list(getattr(part, "exceptions", 0) or [])
        parts.extend(filter(None, causes))
    complain("".join(whole.format()))


def complain(text):
    flush()
    os.write(2, text.encode("utf-8", "backslashreplace"))


def describe(error):
    if isinstance(error, SystemExit):
        if isinstance(error.code, int):
            return "Python exited with status %d." % error.code
        complain("%s\n" % (error.code,))
        return "SystemExit: %s" % (error.code,)
    # The lab tells failures apart by their names, and NumPy has its own for this one.
    name = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    try:
        print_traceback(error)
        text = str(error.msg if isinstance(error, SyntaxError) else error)
    except Exception:
        text = ""
    return "%s: %s" % (name, text) if text else name


def answer(namespace, index, first):
    try:
        blocks.run(namespace, index, first)
    except BaseException as error:
        if not (isinstance(error, SystemExit) and error.code in (None, 0)):
            message = " ".join(describe(error)[:800].split())
            return "failed %d %s" % (paper_line(error), message)
    return "ok"


def serve():
    main = type(sys)("__main__")
    main.__file__ = blocks.PATH
    main.__builtins__ = sys.modules["builtins"]
    # A process that multiprocessing spawns runs this module to get the paper's definitions.
    main.__spec__ = importlib.machinery.ModuleSpec("replab_spawned", None)
    blocks.furnish(vars(main))
    sys.modules["replab_kernel"], sys.modules["__main__"] = sys.modules["__main__"], main
    sys.argv[:] = [blocks.PATH]
    sys.path.insert(0, os.getcwd())

    kernel = os.getpid()
    requests = os.open(blocks.FOLDER + "python.in", os.O_RDONLY)
    replies = os.open(blocks.FOLDER + "python.out", os.O_WRONLY)
    # The lab reads from these the line of a crash, and of a block that it speaks to while it runs.
    faulthandler.enable(replies, all_threads=False)
    faulthandler.register(signal.SIGIO, replies, all_threads=False)
    fcntl.fcntl(requests, fcntl.F_SETOWN, kernel)
    while True:
        request = os.read(requests, 100).decode().split()
        if len(request) != 2:
            return
        # `exit()` closes it.
        if getattr(sys.stdin, "closed", False):
            sys.stdin = open(os.devnull)
        importlib.invalidate_caches()
        os.environ["REPLAB_BLOCK"] = request[0]
        fcntl.fcntl(requests, fcntl.F_SETFL, os.O_ASYNC)
        reply = answer(vars(main), *request)
        flush()
        if os.getpid() != kernel:
            os._exit(0 if reply == "ok" else 1)
        fcntl.fcntl(requests, fcntl.F_SETFL, 0)
        os.write(replies, reply.encode("utf-8", "backslashreplace") + b"\n")


serve()

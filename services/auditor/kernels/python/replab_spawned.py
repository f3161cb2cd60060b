"""The main module of a spawned process. As with a script, it runs the code so far, here silently."""


def _replay(namespace):
    import os

    import replab_blocks as blocks

    blocks.furnish(namespace)
    with open(blocks.FOLDER + "python.blocks") as listing:
        requests = [line.split() for line in listing]
    kept = os.dup(1), os.dup(2)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(nowhere, stream)
    for index, first in requests:
        if int(index) <= int(os.environ["REPLAB_BLOCK"]):
            try:
                blocks.run(namespace, index, first)
            except BaseException:
                # The kernel has reported it, or it comes of starting a process from this one.
                pass
    blocks.flush()
    for stream, original in enumerate(kept, 1):
        os.dup2(original, stream)


_replay(globals())

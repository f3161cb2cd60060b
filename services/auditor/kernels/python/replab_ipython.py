"""What `get_ipython()` gives: the shell escapes and magics of a notebook, with no IPython."""
import io
import re
import shlex
import subprocess
import sys
import time
from types import SimpleNamespace

import replab_blocks as blocks
import replab_magics as magics

# These change only how a notebook looks or what it shows a reader.
IDLE_LINES = set(
    """aimport autoawait autoreload autosave colors config gui history load_ext lsmagic matplotlib
    pdb pinfo pinfo2 pprint precision reload_ext unload_ext watermark who whos xmode""".split()
)
IDLE_CELLS = set("HTML html javascript js latex markdown svg".split())
COMMANDS = set("cat conda cp ls mamba micromamba mkdir mv pip rm rmdir uv".split())
PROGRAMS = set("bash perl python python3 ruby sh".split())
SCRIPT = re.compile(r"(?:^|[;&|])\s*(?:\./|(?:\S*/)?(?:python[\d.]*|Rscript|node|bash|sh|make)(?:\s|$))")
FIELD = re.compile(r"\{\{|\}\}|\$\$|\$?\{([^{}]+)\}|\$([A-Za-z_]\w*)")
TIMING_OPTIONS = re.compile(r"^(?:-[nrp]\s*\d+\s+|-[tcqo]+\s+)*")


class Lines(list):
    """What `x = !command` gives."""

    s = spstr = property(" ".join)
    n = nlstr = property("\n".join)
    l = list = property(list)


class Shell:
    def __init__(self, namespace):
        self.user_ns = namespace
        self.config = {}
        self.own_magics = {}

    def register_magic_function(self, function, magic_kind="line", magic_name=None):
        self.own_magics[magic_name or function.__name__] = function

    def system(self, command):
        command = self._expand(command)
        status = self.user_ns["_exit_code"] = self.start(["bash", "-c", command])
        # A notebook goes on after `!nvidia-smi` fails, but a script that fails has not reproduced.
        if status and SCRIPT.search(command):
            raise magics.UsageError("`%s` ended with status %d." % (command.strip(), status))

    def getoutput(self, command):
        words = ["bash", "-c", self._expand(command)]
        done = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.user_ns["_exit_code"] = done.returncode
        return Lines(done.stdout.decode("utf-8", "replace").splitlines())

    def run_cell(self, code, **options):
        """For plain Python. An error is raised at once, and not kept in the result."""
        exec(compile(code, "<cell>", "exec"), self.user_ns)
        return SimpleNamespace(success=True, result=None, raise_error=lambda: None)

    def magic(self, line):
        name, _, rest = line.lstrip("%").partition(" ")
        return self.run_line_magic(name, rest)

    def run_line_magic(self, name, line):
        if name in self.own_magics:
            return self.own_magics[name](line)
        if name in COMMANDS:
            return self.system(name + " " + line)
        if name in ("time", "timeit"):
            return self._time(name, line)
        if name not in IDLE_LINES:
            return self._find("line_", "%", name)(self, self._expand(line).strip())

    def run_cell_magic(self, name, line, body):
        if name in self.own_magics:
            return self.own_magics[name](line, body)
        if name in ("time", "timeit"):
            return exec(body, self.user_ns)
        if name in PROGRAMS:
            name, line = "script", name + " " + line
        if name not in IDLE_CELLS:
            return self._find("cell_", "%%", name)(self, shlex.split(self._expand(line)), body)

    def capture(self, line):
        """Holds back what the rest of the block prints."""
        words, before, held = line.split(), (sys.stdout, sys.stderr), (io.StringIO(), io.StringIO())
        sys.stdout = sys.stdout if "--no-stdout" in words else held[0]
        sys.stderr = sys.stderr if "--no-stderr" in words else held[1]

        def release():
            sys.stdout, sys.stderr = before
            out, err = (stream.getvalue() for stream in held)

            def show():
                sys.stdout.write(out)
                sys.stderr.write(err)

            for name in [word for word in words if word[0] != "-"]:
                self.user_ns[name] = SimpleNamespace(stdout=out, stderr=err, outputs=[], show=show)

        blocks.endings.append(release)

    def _find(self, kind, sign, name):
        if not hasattr(magics, kind + name):
            raise magics.UsageError("The magic %s is not one that an audit can run." % (sign + name))
        return getattr(magics, kind + name)

    def _scope(self):
        frame = sys._getframe()
        while frame.f_globals is globals():
            frame = frame.f_back
        return dict(frame.f_globals, **frame.f_locals)

    def _expand(self, text):
        """Fills in {expression} and $name. What Python cannot fill in is left for the shell."""
        scope = self._scope()

        def fill(field):
            expression, name = field.groups()
            if not expression and not name:
                return field.group()[0]
            if name and (name not in scope or text.count("'", 0, field.start()) % 2):
                return field.group()
            # This one is awk's.
            if expression and expression.strip() == "print":
                return field.group()
            try:
                return eval("f'''{%s}'''" % (expression or name), scope)
            except Exception:
                return field.group()

        return FIELD.sub(fill, text)

    def start(self, words, script=None, keep=(None, None)):
        """`keep` names the variables that get its standard output and error."""
        blocks.flush()
        streams = sys.stdout, sys.stderr
        held = [name or isinstance(stream, io.StringIO) for name, stream in zip(keep, streams)]
        out, err = (subprocess.PIPE if is_held else None for is_held in held)
        done = subprocess.run(words, input=script and script.encode(), stdout=out, stderr=err)
        for name, stream, output in zip(keep, streams, (done.stdout, done.stderr)):
            if name:
                self.user_ns[name] = output.decode("utf-8", "replace")
            elif output:
                stream.write(output.decode("utf-8", "replace"))
        return done.returncode

    def _time(self, name, line):
        """Runs it once and prints no time, which would differ from run to run."""
        code, began = TIMING_OPTIONS.sub("", line.strip()), time.perf_counter()
        try:
            code = compile(code, "<timed>", "eval")
        except SyntaxError:
            pass
        value = eval(code, self._scope()) if not isinstance(code, str) else exec(code, self.user_ns)
        took = time.perf_counter() - began
        times = dict(best=took, worst=took, average=took, timings=[took], all_runs=[took])
        return value if name == "time" else SimpleNamespace(stdev=0.0, loops=1, repeat=1, **times)

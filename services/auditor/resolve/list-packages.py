"""Prints the name and version of each installed package, in a way that any Python can run."""
import glob
import io
import os
import sysconfig
from email.parser import HeaderParser

for folder in set(sysconfig.get_path(kind) for kind in ("purelib", "platlib")):
    for pattern in ("*.dist-info/METADATA", "*.egg-info/PKG-INFO", "*.egg-info"):
        for path in filter(os.path.isfile, glob.glob(os.path.join(folder, pattern))):
            with io.open(path, encoding="ascii", errors="ignore") as file:
                fields = HeaderParser().parse(file)
            if fields["Name"] and fields["Version"]:
                print("%s\t%s" % (fields["Name"], fields["Version"]))

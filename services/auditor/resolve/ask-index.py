"""Prints each given path under the package index, and the status with which it is answered."""
import os
import sys

try:
    from urllib.request import urlopen
except ImportError:
    from urllib2 import urlopen

index = os.environ.get("PIP_INDEX_URL", "https://pypi.org/simple").rstrip("/")
for path in sys.argv[1:]:
    try:
        answer = urlopen(index + path, timeout=20).getcode()
    except Exception as error:
        answer = getattr(error, "code", error)
    print("%s\t%s" % (path, answer))

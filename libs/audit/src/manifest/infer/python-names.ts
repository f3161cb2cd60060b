const words = (text: string) => text.trim().split(/\s+/);

/** Of any Python from 3.8 to 3.14. */
const STANDARD = new Set(
  words(`
  abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop
  base64 bdb binascii binhex bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd
  code codecs codeop collections colorsys compileall compression concurrent configparser
  contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses datetime dbm decimal
  difflib dis distutils doctest dummy_threading email encodings ensurepip enum errno
  faulthandler fcntl filecmp fileinput fnmatch formatter fractions ftplib functools gc
  genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib
  imaplib imghdr imp importlib inspect io ipaddress itertools json keyword lib2to3 linecache
  locale logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt
  multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator optparse os
  ossaudiodev parser pathlib pdb pickle pickletools pipes pkgutil platform plistlib poplib posix
  posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat queue
  quopri random re readline reprlib resource rlcompleter runpy sched secrets select selectors
  shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3
  sre_compile sre_constants sre_parse ssl stat statistics string stringprep struct subprocess
  sunau symbol symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile termios test
  textwrap this threading time timeit tkinter token tokenize tomllib trace traceback tracemalloc
  tty turtle turtledemo types typing unicodedata unittest urllib uu uuid venv warnings wave
  weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib
  zoneinfo
`),
);
/** Standard in Python 2. Whatever has these names on PyPI is not what the code means. */
const RETIRED = new Set(
  words(`
  cPickle cStringIO StringIO ConfigParser Queue Tkinter urllib2 urlparse httplib HTMLParser commands
`),
);

/** A module, then the projects that provide it: the one to install, then others that will do. */
const PROJECTS = new Map(
  `
  absl absl-py
  allel scikit-allel
  attr attrs
  bayes_opt bayesian-optimization
  Bio biopython
  bs4 beautifulsoup4 bs4
  cairo pycairo
  community python-louvain
  Crypto pycryptodome pycrypto
  cv2 opencv-python-headless opencv-python opencv-contrib-python opencv-contrib-python-headless opencv py-opencv
  dateutil python-dateutil
  docx python-docx
  dotenv python-dotenv
  ee earthengine-api
  faiss faiss-cpu faiss-gpu
  fitz pymupdf
  gi pygobject
  git gitpython
  github pygithub
  google.cloud.bigquery google-cloud-bigquery
  google.cloud.storage google-cloud-storage
  google.protobuf protobuf
  googleapiclient google-api-python-client
  grpc grpcio
  haiku dm-haiku
  imblearn imbalanced-learn
  jwt pyjwt
  Levenshtein levenshtein python-levenshtein
  magic python-magic
  matplotlib matplotlib matplotlib-base
  mpl_toolkits matplotlib matplotlib-base
  mpl_toolkits.basemap basemap
  MySQLdb mysqlclient
  odf odfpy
  OpenGL pyopengl
  OpenSSL pyopenssl
  osgeo gdal
  ot pot
  PIL pillow
  pkg_resources setuptools
  pptx python-pptx
  psycopg2 psycopg2-binary psycopg2
  pylab matplotlib matplotlib-base
  pyro pyro-ppl
  pywt pywavelets
  rdkit rdkit rdkit-pypi
  ruamel ruamel-yaml
  serial pyserial
  shapefile pyshp
  skbio scikit-bio
  skfuzzy scikit-fuzzy
  skimage scikit-image
  sklearn scikit-learn
  skopt scikit-optimize
  sksurv scikit-survival
  slugify python-slugify
  speech_recognition speechrecognition
  stan pystan
  tables tables pytables
  tensorflow tensorflow tensorflow-cpu tensorflow-gpu
  torch torch pytorch pytorch-cpu pytorch-gpu
  tree dm-tree
  umap umap-learn
  wx wxpython
  yaml pyyaml
  z3 z3-solver
  zmq pyzmq
  `
    .trim()
    .split('\n')
    .map(words)
    .map(([module = '', ...projects]) => [module, projects]),
);
/** Shared by many projects, so the first name alone tells nothing. */
const NAMESPACES = new Set(['google', 'azure', 'backports', 'zope', 'sphinxcontrib']);

export function isStandard(name: string): boolean {
  return STANDARD.has(name) || name.startsWith('_');
}

/** The project to install for a module, then others that provide it. Empty if none is known. */
export function projectsFor(module: string): readonly string[] {
  const parts = module.split('.');
  const [top = ''] = parts;
  const known = [3, 2, 1]
    .map((length) => PROJECTS.get(parts.slice(0, length).join('.')))
    .find(Boolean);
  if (known) return known;
  if (NAMESPACES.has(top) || RETIRED.has(top)) return [];
  return [top, `python-${top}`, `py${top}`, `${top}-python`, `${top}-py`, `${top}-base`];
}

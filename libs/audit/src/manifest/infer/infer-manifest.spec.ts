import { encodeText } from '@replab/contracts';
import { describe, expect, it } from 'vitest';
import { filesToRead, inferManifest, parseManifest, writeManifest } from '../index.ts';

function infer(files: Record<string, string>, ...blocks: [string, string][]) {
  const paths = Object.keys(files);
  const loaded = filesToRead(paths);
  const { manifest, notes } = inferManifest(
    blocks.map(([language, code]) => ({
      language,
      code,
      line: 1,
      codeLine: 2,
      name: null,
      mayFail: false,
    })),
    { paths, read: (path) => (loaded.includes(path) ? encodeText(files[path]) : undefined) },
  );
  const written = writeManifest(manifest, { installed: [], datasets: [], outputs: {} });
  expect(parseManifest('manifest.toml', encodeText(written)).manifest).toEqual(manifest);
  return { ...manifest, notes };
}
const lines = (...all: string[]) => all.join('\n');
const about = (...parts: string[]) => parts.map((part) => expect.stringContaining(part));
const imported = (code: string, files = {}) =>
  Object.keys(infer(files, ['python', code]).packages).sort();

describe('the files beside a paper', () => {
  it('requirements.txt gives its pins, and notes on what cannot be taken', () => {
    const { packages, notes } = infer({
      'requirements.txt': lines(
        '\uFEFF# pins\r',
        'NumPy == 2.1.0 \\\r\n  --hash=sha256:aa \\\n  --hash=sha256:bb',
        'dask[dataframe, array]>=2024.1  # why',
        'tomli; python_version < "3.11"',
        '-r requirements/base.txt',
        '-e .',
        'a @ git+https://me:secret@example.org/a',
        '--extra-index-url https://example.org/simple',
        '-r ../other.txt',
      ),
      'requirements/base.txt': 'scipy~=1.14\nnumpy\n-r ../requirements.txt',
    });
    expect(packages).toEqual({
      numpy: '2.1.0',
      'dask[array,dataframe]': '>=2024.1',
      tomli: "*; python_version < '3.11'",
      scipy: '~=1.14',
    });
    expect(notes).toEqual(
      about('line 8: "-e ."', 'git+https://example.org/a', 'extra-index-url', '../other.txt'),
    );
  });

  it('pins that disagree are noted', () => {
    const { packages, notes } = infer({
      'requirements.txt': 'a==1\na==2\nb==1; os_name=="nt"\nb==2; os_name!="nt"',
    });
    expect(packages).toEqual({ a: '1', b: '*' });
    expect(notes).toEqual(about('1 was asked for first', 'left unpinned'));
  });

  it('pyproject.toml is read in both dialects', () => {
    const { runtime, packages, notes } = infer({
      'pyproject.toml': `[project]
        requires-python = ">=3.10"
        dependencies = ["pandas (>=2,<3)"]
        [tool.poetry.dependencies]
        numpy = "^1.26"
        dask = { version = "~2024.1", extras = ["array"], python = "<3.13" }
        mine = { git = "https://example.org/mine" }`,
    });
    expect(runtime.python).toBe('>=3.10');
    expect(packages).toEqual({
      pandas: '>=2,<3',
      numpy: '>=1.26,<2',
      'dask[array]': ">=2024.1,<2024.2; python_version < '3.13'",
    });
    expect(notes).toEqual(about('mine'));
  });

  it('environment.yml gives interpreters and packages, which imports do not add again', () => {
    const found = infer(
      {
        'environment.yml': lines(
          'channels: [conda-forge, bioconda]',
          'dependencies:',
          ...[
            'python=3.10',
            'r-base=4.3.*',
            'pip',
            'numpy=1.26',
            'scipy >=1.1, <2',
            'pytorch=2.1.0=cpu_0',
            'r-mass',
            'pandas==2.2.0',
            'pip: [emcee==3.1.6]',
          ].map((one) => `  - ${one}`),
        ),
      },
      ['python', 'import numpy, torch, emcee'],
      ['r', 'library(MASS)'],
    );
    expect(found.runtime).toEqual({ python: '3.10', r: '4.3', network: false });
    expect(found.conda_packages).toEqual({
      numpy: '1.26.*',
      scipy: '>=1.1,<2',
      pytorch: '2.1.0',
      'r-mass': '*',
      pandas: '2.2.0',
    });
    expect([found.packages, found.r_packages]).toEqual([{ emcee: '3.1.6' }, {}]);
    expect(found.notes).toEqual(about('bioconda', 'build strings'));
  });

  it('install.R, package.json and version files are read', () => {
    const found = infer({
      'install.R':
        'p <- c("a1", "b.c")\ninstall.packages(p, repos = "x")\nremotes::install_version("zoo", version = "1.8-12")\ndevtools::install_github("u/r")',
      'package.json':
        '{"engines": {"node": ">=20"}, "dependencies": {"d3": "^7.1.0", "x": "file:x"}}',
      '.python-version': '3.12.1\n',
      'binder/runtime.txt': 'r-4.3-2024-01-10',
    });
    expect(found.runtime).toMatchObject({ python: '3.12.1', r: '4.3', node: '>=20' });
    expect(found.r_packages).toEqual({ a1: '*', 'b.c': '*', zoo: '1.8-12' });
    expect(found.npm_packages).toEqual({ d3: '^7.1.0' });
    expect(found.notes).toEqual(about('2024-01-10', 'u/r', 'file:x'));
  });

  it('a broken or huge file is a note', () => {
    const { notes } = infer({
      'environment.yml': 'a: [',
      'requirements.txt': '#'.repeat(2 ** 20 + 1),
      'pyproject.toml': '[',
      'package.json': '{',
    });
    expect(notes).toEqual(
      about(
        'environment.yml could not',
        '1 MiB',
        'pyproject.toml could not',
        'package.json could not',
      ),
    );
  });

  it('only so many are asked for', () => {
    const modules = Array.from({ length: 500 }, (_, i) => `deep/m${i}.py`);
    const wanted = filesToRead([...modules, 'data.txt', '.venv/a.py', 'z.py', 'requirements.txt']);
    expect(wanted).toHaveLength(201);
    expect(wanted.filter((path) => !modules.includes(path))).toEqual(['requirements.txt', 'z.py']);
  });
});

describe("a paper's blocks", () => {
  it('give what their install lines name', () => {
    const { packages, conda_packages, notes } = infer(
      {},
      [
        'python',
        '%pip install -q a==1 "b>=2"\n!{sys.executable} -m pip install c > /dev/null\n# !pip install no\nprint("pip install no")',
      ],
      [
        'shell',
        'cd . && pip3 install -U d \\\n  e git+https://example.org/f # g\necho "pip install no"\nconda install -y -c conda-forge gsl',
      ],
    );
    expect(packages).toEqual({ a: '1', b: '>=2', c: '*', d: '*', e: '*' });
    expect(conda_packages).toEqual({ gsl: '*' });
    expect(notes).toEqual(about('Line 2: "git+https'));
  });

  it("give the projects of Python's imports", () => {
    const code = lines(
      'from __future__ import annotations',
      '%matplotlib inline',
      "!echo it's",
      'import os.path, numpy as np; import yaml',
      'from sklearn.svm import (\n  SVC,  # import no\n)',
      'from google.cloud import storage',
      '"""\nimport no\n"""',
      'def f():\n    from PIL import Image',
    );
    expect(imported(code)).toEqual([
      'google-cloud-storage',
      'numpy',
      'pillow',
      'pyyaml',
      'scikit-learn',
    ]);
  });

  it('leave out optional imports, but not those that the code insists on', () => {
    const code = lines(
      'try:\n    import cupy\nexcept (OSError, ImportError):\n    import numpy',
      'try:\n    import tomllib\nexcept ImportError:\n    import tomli',
      'try:\n    import scipy\nexcept ImportError:\n    raise SystemExit("no")',
      'try:\n    import pandas\nexcept KeyError:\n    pass',
      'try:\n    import jax\nexcept:\n    pass',
      'if TYPE_CHECKING:\n    import polars',
    );
    expect(imported(code)).toEqual(['numpy', 'pandas', 'scipy']);
  });

  it("follow the paper's own modules, and only those in use", () => {
    const files = {
      'helper.py': 'import helper, scipy',
      'pkg/__init__.py': 'from . import a',
      'pkg/a.py': 'from .sub.b import x\nimport yaml',
      'pkg/yaml.py': '',
      'pkg/sub/b.py': 'from ..c import y',
      'pkg/c.py': 'import bs4',
      'lib/extra.py': 'import sympy',
      'run.py': 'import tqdm',
      'unused.py': 'import torch',
    };
    expect(
      imported('import helper, pkg\nsys.path.append("lib")\nimport extra\n!python run.py', files),
    ).toEqual(['beautifulsoup4', 'pyyaml', 'scipy', 'sympy', 'tqdm']);
  });

  it('do not add what a file provides under another spelling', () => {
    const files = { 'requirements.txt': 'Scikit_Learn==1.5\nopencv-python\ntyping.extensions' };
    expect(imported('import sklearn, cv2, typing_extensions', files)).toEqual([
      'opencv-python',
      'scikit-learn',
      'typing-extensions',
    ]);
  });

  it("give R's and JavaScript's packages", () => {
    const { r_packages, npm_packages } = infer(
      {},
      [
        'r',
        'suppressMessages(library(dplyr))\nrequire("zoo", quietly = TRUE) # library(no)\nstats::sd(data.table::fread("no::no"))\nlibrary(p, character.only = TRUE)',
      ],
      [
        'javascript',
        'import a from "@s/a/x";\nconst b = require("b/c"), f = require("fs/promises"); // require("no")\nawait import("node:test"); import "./x.js"; Array.from("no"); `import "no"`',
      ],
    );
    expect(Object.keys(r_packages)).toEqual(['dplyr', 'zoo', 'data.table']);
    expect(Object.keys(npm_packages)).toEqual(['@s/a', 'b']);
  });
});

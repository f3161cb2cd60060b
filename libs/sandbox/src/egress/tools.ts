import { writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { MIRROR_NAMES, type MirrorName } from '@replab/contracts';
import type { Mount } from '../sandbox.ts';
import { CA_VARIABLES } from './site/certificates.ts';
import type { Mirrors } from './site/mirrors.ts';

const CA_BUNDLE = '/opt/replab/ca-bundle.pem';
const R_PROFILE = '/opt/replab/Rprofile';

const MIRROR_VARIABLES: Record<MirrorName, readonly string[]> = {
  // Not UV_DEFAULT_INDEX, which would win over a script's own --index-url.
  pypi: ['PIP_INDEX_URL', 'UV_INDEX_URL'],
  npm: ['NPM_CONFIG_REGISTRY'],
  conda: ['CONDA_CHANNEL_ALIAS', 'MAMBA_CHANNEL_ALIAS'],
  cran: ['REPLAB_CRAN', 'RENV_CONFIG_REPOS_OVERRIDE'],
  huggingface: ['HF_ENDPOINT'],
};

/** It stands in for the site profile, so it reads that first. R ignores a library that is not there. */
const R_PROFILE_SOURCE = `local({
  site <- file.path(R.home("etc"), "Rprofile.site")
  if (file.exists(site)) sys.source(site, globalenv())

  repos <- getOption("repos")
  if (is.null(repos) || identical(unname(repos["CRAN"]), "@CRAN@")) repos["CRAN"] <- "https://cloud.r-project.org"
  if (nzchar(Sys.getenv("REPLAB_CRAN"))) repos["CRAN"] <- Sys.getenv("REPLAB_CRAN")
  options(repos = repos)

  own <- strsplit(Sys.getenv("R_LIBS_USER"), ":")[[1]]
  if (length(own) && own[1] != "NULL") {
    dir.create(own[1], showWarnings = FALSE, recursive = TRUE)
    usual <- file.path("~/R", paste0(R.version$platform, "-library"), getRversion()[, 1:2])
    .libPaths(c(strsplit(Sys.getenv("R_LIBS"), ":")[[1]], own, usual, .libPaths()))
  }
})
`;

export interface ToolOptions {
  /** Stands in for the home folder, as the place for what is fetched and installed. */
  readonly store: string;
  readonly mirrors: Mirrors;
  readonly certificates: string;
}

/** What package managers need where the system is read-only. Its files are written to `folder`. */
export async function equipTools(
  folder: string,
  { store, mirrors, certificates }: ToolOptions,
): Promise<{ env: Record<string, string>; mounts: Mount[] }> {
  const file = async (target: string, text: string): Promise<Mount> => {
    const source = join(folder, posix.basename(target));
    await writeFile(source, text);
    return { source, target, writable: false };
  };
  const pypi = mirrors.pypi && new URL(mirrors.pypi.url);
  return {
    env: {
      // pip, uv, PyTorch and the Hugging Face clients all keep their caches here.
      XDG_CACHE_HOME: `${store}/.cache`,
      NPM_CONFIG_CACHE: `${store}/.npm`,
      PYTHONUSERBASE: `${store}/.local`,
      UV_PYTHON_INSTALL_DIR: `${store}/.local/share/uv/python`,
      MAMBA_ROOT_PREFIX: `${store}/.local/share/mamba`,
      CONDA_PKGS_DIRS: `${store}/.local/share/mamba/pkgs`,
      R_LIBS_USER: `${store}/.local/lib/R`,
      R_PROFILE,
      // The system cannot be written, so pip outside a virtual environment installs for the user.
      PIP_BREAK_SYSTEM_PACKAGES: '1',
      ...(pypi?.protocol === 'http:' && { PIP_TRUSTED_HOST: pypi.host }),
      ...allSetTo([...CA_VARIABLES, 'CONDA_SSL_VERIFY', 'MAMBA_SSL_VERIFY'], CA_BUNDLE),
      ...mirrorVariables(mirrors),
    },
    mounts: [await file(CA_BUNDLE, certificates), await file(R_PROFILE, R_PROFILE_SOURCE)],
  };
}

/** Programs disagree on the case of these names: curl reads only `http_proxy`. */
export function proxyVariables(
  http: string | undefined,
  https: string | undefined,
  except: readonly string[] = [],
): Record<string, string> {
  if (!http && !https) return {};
  const direct = except.includes('*') ? ['*'] : [...new Set(['127.0.0.1', 'localhost', ...except])];
  return {
    ...allSetTo(['HTTP_PROXY', 'http_proxy'], http),
    ...allSetTo(['HTTPS_PROXY', 'https_proxy'], https),
    ...allSetTo(['NO_PROXY', 'no_proxy'], direct.join(',')),
  };
}

function mirrorVariables(mirrors: Mirrors): Record<string, string> {
  return Object.fromEntries(
    MIRROR_NAMES.flatMap((name) =>
      Object.entries(allSetTo(MIRROR_VARIABLES[name], mirrors[name]?.url)),
    ),
  );
}

function allSetTo(names: readonly string[], value: string | undefined): Record<string, string> {
  return value === undefined ? {} : Object.fromEntries(names.map((name) => [name, value]));
}

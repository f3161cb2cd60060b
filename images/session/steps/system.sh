# Compilers, git and everyday tools

# Manuals are of no use to a sandbox, and are a large part of TeX.
cat >/etc/dpkg/dpkg.cfg.d/replab <<'END'
path-exclude=/usr/share/doc/*
path-include=/usr/share/doc/*/copyright
path-exclude=/usr/share/man/*
force-unsafe-io
END

apt_install build-essential gfortran cmake pkg-config \
  ca-certificates curl wget git git-lfs openssh-client \
  bzip2 unzip xz-utils zip zstd file jq less procps tzdata

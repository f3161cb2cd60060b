# Checking and tidying

python -c 'import numpy, pandas, scipy, matplotlib, sklearn'
[ "$VARIANT" = slim ] || python -c 'import torch, transformers'
Rscript -e 'library(jsonlite)'
for program in pandoc xelatex gfortran uv micromamba npm; do $program --version >/dev/null; done
[ -z "${CLAUDE_CODE_VERSION:-}" ] || claude --version

rm -rf /recipe /var/lib/apt/lists/* /var/cache/apt/*.bin /var/log/apt
# A build without root leaves other users' files under ids that the lab's user could not delete.
find / -xdev \( -path /proc -o -path /sys -o -path /dev -o -path /etc/hosts -o -path /etc/resolv.conf \) \
  -prune -o \( ! -user 0 -o ! -group 0 \) -exec chown --no-dereference 0:0 {} +

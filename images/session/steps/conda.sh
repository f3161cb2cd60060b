# micromamba, Node and npm

micromamba=2.9.0
node=24.16.0
channel=${CONDA_MIRROR:+${CONDA_MIRROR%/}/}conda-forge

# micromamba is itself a conda package. rattler, the conda project's own library, can install one.
pip install --no-cache-dir --root-user-action=ignore --target "$TMPDIR/rattler" py-rattler==0.30.0
PYTHONPATH=$TMPDIR/rattler python - "$channel" "micromamba==$micromamba" "$TMPDIR" <<'END'
import asyncio, sys
from rattler import Gateway, VirtualPackage, install, solve

async def main(channel, spec, folder):
    gateway = Gateway(cache_dir=f"{folder}/index")
    records = await solve([channel], [spec], gateway=gateway, virtual_packages=VirtualPackage.detect())
    await install(records, f"{folder}/conda", cache_dir=f"{folder}/packages", show_progress=False)

asyncio.run(main(*sys.argv[1:]))
END
cp "$TMPDIR/conda/bin/micromamba" /usr/local/bin/

mkdir -p /etc/conda
echo 'channels: [conda-forge]' >/etc/conda/.condarc

# The system's own Node is older than the lab's, which it would hide.
micromamba create --yes --prefix /usr/local/node --root-prefix "$TMPDIR/mamba" \
  --override-channels --channel "$channel" "nodejs=$node"
# It records the channel's address.
rm -r /usr/local/node/conda-meta
for program in node npm npx; do ln -s ../node/bin/$program /usr/local/bin/; done
mkdir -p /usr/local/node/etc
echo 'prefix=${HOME}/.local' >/usr/local/node/etc/npmrc

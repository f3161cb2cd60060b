# micromamba, Node and npm

micromamba=micromamba-2.9.0-0
node=24.16.0

case $(uname -m) in
  x86_64) platform=linux-64 sha256=8761c382127e6363bd9e0a2451aa3ef90d071a79133f736e2f759a3bf13040dd ;;
  aarch64) platform=linux-aarch64 sha256=e705ffeed90ce0659eb546e4b1e1028c9eaf0bc9cc854867b19ac5ce0ba5852f ;;
  *) echo "There is no micromamba for $(uname -m)." && exit 1 ;;
esac
channels=${CONDA_MIRROR:-https://conda.anaconda.org}
channel=${channels%/}/conda-forge

archive=$TMPDIR/micromamba.tar.bz2
curl --fail --silent --show-error --location --retry 3 --output "$archive" \
  "$channel/$platform/$micromamba.tar.bz2"
echo "$sha256  $archive" | sha256sum --check
tar --extract --no-same-owner --file "$archive" --directory /usr/local bin/micromamba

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

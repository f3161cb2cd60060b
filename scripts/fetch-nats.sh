#!/usr/bin/env bash
# Unpacks Debian 13's nats-server, which can keep replicas, as FOLDER/nats-server. It installs nothing.
set -euo pipefail
mkdir --parents "${1:?Name a folder: bash scripts/fetch-nats.sh FOLDER}"
cd "$1"

# The package comes from this machine's own mirror of Debian, through lists that apt keeps apart.
# shellcheck disable=SC2016
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' |
  awk '!found && $2 ~ /^(bookworm|trixie|stable)$/ && $3 == "main" { print $1; found = 1 }')
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] ${mirror:?apt has no source of Debian 12 or 13} trixie main" >sources.list
mkdir --parents lists/partial
apart=(
  --quiet=2 --option=Acquire::Retries=3 --option=Acquire::Languages=none
  --option=Acquire::IndexTargets::deb::DEP-11::DefaultEnabled=false
  --option=Dir::Etc::SourceList="$PWD/sources.list" --option=Dir::Etc::SourceParts=-
  --option=Dir::State::Lists="$PWD/lists" --option=Dir::Cache="$PWD"
)
# The machine's hooks would act on its own lists and caches.
printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >apt.conf
apt-get --config-file=apt.conf "${apart[@]}" --error-on=any update
# apt downloads as a user of its own, who may write only there.
(cd lists/partial && apt-get "${apart[@]}" download nats-server)
dpkg-deb --extract lists/partial/nats-server_*.deb package
mv package/usr/sbin/nats-server .
rm --recursive --force package lists sources.list apt.conf ./*.bin
./nats-server --version

# PROJECT BATCH DIGEST COUNT BASE PATH... < TAR: makes a batch's tree of COUNT files from the tree
# of batch BASE, less the paths, and the archive. It is moved into place whole, so a second stager
# or a broken connection can do no harm.
project=$1 batch=$2 digest=$3 count=$4 base=$5
shift 5
mkdir -p -m 700 "$project" && mkdir -p "$project"/{trees,jobs} && cd "$project" || exit 1

# Earlier jobs have been collected, and their files count against the quota.
for job in jobs/[0-9]*_*; do
  number=${job#jobs/}
  ((${number%_*} >= batch)) || [ -e "$job/keep" ] || rm -rf "$job/work" "$job/tmp" 2>/dev/null
done
find trees jobs -maxdepth 1 -name 'new-*' -mtime +1 -exec rm -rf {} +

new=$project/trees/new-$marker
trap 'rm -rf "$new"' EXIT
mkdir "$new" || exit 1
if [ "$base" ]; then
  cp -al "trees/$base/files" "$new/files" 2>/dev/null ||
    { rm -rf "$new/files" && cp -a "trees/$base/files" "$new/files"; } || exit 1
fi
mkdir -p "$new/files" && cd "$new/files" || exit 1
(($# == 0)) || printf '%s\0' "$@" | xargs -0 rm -f -- || exit 1
find . -mindepth 1 -type d -empty -delete
tar --extract --touch --no-same-owner --file=- && stamps >../stamps || exit 1
# tar takes an archive that breaks off between two files for a whole one.
(($(wc -l <../stamps) == count)) || fail 'not all files arrived'
echo "$digest" >../digest && cd "$project/trees" || exit 1

[ -s "$batch/digest" ] || mv -T "$new" "$batch" || [ -s "$batch/digest" ] || exit 1
for old in [0-9]*; do
  ((old >= batch)) || rm -rf "$old"
done

# PROJECT: names the newest staged tree, and those of its files that have been purged or changed.
cd "$1/trees" 2>/dev/null || exit 0
batch=$(printf '%s\n' [0-9]* | sort -n | tail -n 1)
[ -s "$batch/digest" ] && [ -s "$batch/stamps" ] && cd "$batch/files" || exit 0
section tree
echo "$batch $(cat ../digest)"
section spoilt
stamps | LC_ALL=C comm -23 ../stamps - | cut -d ' ' -f 5-

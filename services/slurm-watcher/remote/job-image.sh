# FOLDER: the digest of the image that a job's folder was made for.
section digest
cat "$1/image/digest" 2>/dev/null
exit 0

# PATH: the SHA-256 of an image that was on the cluster already.
section sum
sha256sum <"$1"

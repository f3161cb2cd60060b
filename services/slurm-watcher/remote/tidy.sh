# FOLDER [keep]: removes a job's secrets. With "keep", later staging spares its files.
rm -rf "$1/secrets" && { [ -z "$2" ] || : >"$1/keep"; }

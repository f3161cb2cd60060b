# Prints NAME, PATH and VERSION, with tabs between, for each named program that the sandbox has.
for name in "$@"; do
  path=$(command -v "$name") || continue
  case $name in
    python3) version=$("$path" -I -c 'import platform; print(platform.python_version())') ;;
    Rscript) version=$("$path" --vanilla --default-packages=NULL -e 'cat(format(getRversion()))') ;;
    node) version=$("$path" -p process.versions.node) ;;
    bash) version=$("$path" -c 'echo "${BASH_VERSION%%[!0-9.]*}"') ;;
    *) version=$("$path" --version) ;;
  esac || continue
  printf '%s\t%s\t%s\n' "$name" "$path" "$version"
done

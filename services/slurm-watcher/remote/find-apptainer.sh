# Whether a job would find Apptainer here without a preamble. Its login shell may have another path.
! bash --login -c 'type -P apptainer || type -P singularity' </dev/null >/dev/null 2>&1 || section found

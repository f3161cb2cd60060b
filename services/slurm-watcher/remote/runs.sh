# FOLDER...: what each job has noted of itself, for when there are no accounts of it.
section now
date +%s
index=0
for folder; do
  section "runs-$((index++))"
  runs "$folder"
done

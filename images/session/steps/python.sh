# Python, uv and the scientific packages

apt_install python-is-python3 python3-dev python3-pip python3-venv

# The system is read-only in a sandbox, so without this mark `pip install` goes to the user's home.
rm -f /usr/lib/python3*/EXTERNALLY-MANAGED

pip install --no-cache-dir --root-user-action=ignore --constraint /recipe/steps/python-versions.txt uv
python_install numpy pandas scipy matplotlib scikit-learn

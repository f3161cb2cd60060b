# PyTorch and transformers, unless slim

[ "$VARIANT" = slim ] || python_install torch transformers

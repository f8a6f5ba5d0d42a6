# The one list of what gets installed. ./run rebuilds ./.conda when this file changes.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - graph-tool-base=2.98
  - pytorch=2.10 # never from pip: that build's OpenMP breaks graph-tool
  - mlflow=3.10 # a store written by another minor version refuses to open
  - numba
  - llvmlite
  - numpy
  - scipy
  - pandas
  - scikit-learn
  - scikit-image
  - pillow
  - pyarrow
  - safetensors
  - pydantic
  - pyyaml
  - typer
  - rich
  - matplotlib-base
  - jinja2
  - markupsafe
  - bokeh
  - filelock
  - threadpoolctl
  - openpyxl
  - webencodings
  - sympy
  - tifffile
  - networkx
  # Snakemake's own bounds, so that pip leaves conda's copies in place
  - sqlalchemy<2.1
  - packaging<26
  # tests, benchmarks and checks
  - python-igraph
  - pytest
  - pytest-xdist
  - hypothesis
  - selenium
  - firefox
  - gtk3 # Firefox needs these three, and its package does not ask for them
  - alsa-lib
  - dbus
  - geckodriver
  - ruff
  - mypy
  - types-pyyaml
  - pip
  - pip:
      - snakemake>=9.27,<10
      - snakemake-executor-plugin-slurm
      - snakefmt
      - --editable .
variables:
  MLFLOW_DISABLE_TELEMETRY: "true"

# Snakemake is not on conda-forge, so everything but Python comes through pip.
name: samepoint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.15
  - pip
  - pip:
      - -e .

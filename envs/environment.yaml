# micromamba create -f envs/environment.yaml && micromamba run -n housesweep snakemake -j8
name: housesweep
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - chardet>=7.8
  - jinja2>=3.1
  - lightgbm>=4.7
  - matplotlib-base>=3.10
  - pandas>=3.0
  - pyarrow>=21
  - pydantic>=2.11
  - pyyaml>=6
  - scikit-learn>=1.7
  - pip
  # Installing housesweep brings what conda-forge lacks (Snakemake) or may have too old.
  - pip: [--editable ..]

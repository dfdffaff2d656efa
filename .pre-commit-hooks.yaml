- id: symvc
  name: symvc (notes)
  description: Check the steps of the LaTeX, Markdown, Quarto, R Markdown and Jupyter notes being committed.
  entry: symvc check --allow-empty
  language: python
  files: (?i)\.(tex|ltx|md|markdown|qmd|rmd|ipynb)$
  require_serial: true

# A Python file that is named to symvc is run, so this hook is given folders, and never the files that changed.
- id: symvc-derivations
  name: symvc (derivations)
  description: Check the derivations in the folders given as args, whenever a Python file is committed.
  entry: symvc check
  args: [proofs]
  language: python
  types: [python]
  pass_filenames: false

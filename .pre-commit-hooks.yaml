- id: cgli-check
  name: cgli check
  description: Finds the mistakes in recipes, protocols and other procedures.
  # pre-commit names every changed page, and many hold no procedure.
  entry: cgli check --procedures-only
  # It runs the user's own installation, since pre-commit cannot run `cgli setup` in one that it builds.
  language: system
  files: (?i)\.(md|markdown|txt|text|html?|xhtml|docx)$
  # Hidden files and folders, which `cgli check` leaves out of a folder too
  exclude: (^|/)\.
  # Each process would load a model of its own.
  require_serial: true

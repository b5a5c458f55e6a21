"""Writing results out: files, figures and self-contained pages."""

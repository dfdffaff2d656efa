"""Format verdicts and reports for the terminal, JSON, HTML and GitHub Actions."""

# Add to .pre-commit-config.yaml, and replace OWNER and COMMIT with the repository and commit of vouch.
repos:
  - repo: https://github.com/OWNER/vouch
    rev: COMMIT
    hooks:
      - id: vouch

server: own
notes: Shows one tool, under a clearer name.
hide_unlisted: true
overrides:
  - original_name: accepts_invalid
    new_name: greet
    new_description: Greets a person by name.
    reason: The old name misleads.
  - original_name: throws
    hidden: true
    optional: true

version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - unconvert
  exclusions:
    presets:
      - std-error-handling
  settings:
    staticcheck:
      # Error texts follow GNU's wording, capitals included.
      checks: ["all", "-ST1005"]
formatters:
  enable:
    - gofmt

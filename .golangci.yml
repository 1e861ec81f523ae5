version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - godox
    - intrange
    - lll
    - makezero
    - misspell
    - nilerr
    - nolintlint
    - predeclared
    - revive
    - rowserrcheck
    - sqlclosecheck
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  exclusions:
    presets: [std-error-handling]
    rules:
      - { path: toolchaintest/, linters: [forbidigo] }
  settings:
    forbidigo:
      forbid:
        - pattern: ^(t|b|f|tb)\.Skip(f|Now)?$
          msg: a missing tool must fail the test; see toolchaintest.SkipIfQuick
    gocognit:
      min-complexity: 30
    lll:
      line-length: 120
      tab-width: 4
    misspell:
      locale: UK
      ignore-rules: [sanitize, sanitized, factorize, normalize, fibers] # terms of ThreadSanitizer, gonum and LLVM
      mode: restricted # comments only: APIs are spelt the American way
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
        - { name: error-strings, disabled: true } # errors end with a remedy, in sentences
    staticcheck:
      checks: [all, -ST1005] # the same rule
    thelper:
      test: { begin: false }
      tb: { name: false, begin: false }
    # Imports point down the layers of docs/architecture.md. Only the tests of the
    # base may reach up, to run the real LLVM.
    depguard:
      rules:
        litmus:
          files: ["**/internal/litmus/**"]
          deny:
            - pkg: github.com/irsift/irsift/internal/cli
            - pkg: github.com/irsift/irsift/internal/passes
            - pkg: github.com/irsift/irsift/internal/kernel
            - pkg: github.com/irsift/irsift/internal/cluster
        passes:
          files: ["**/internal/passes/**"]
          deny:
            - pkg: github.com/irsift/irsift/internal/cli
            - pkg: github.com/irsift/irsift/internal/litmus
            - pkg: github.com/irsift/irsift/internal/kernel
            - pkg: github.com/irsift/irsift/internal/cluster
        kernel:
          files: ["**/internal/kernel/**"]
          deny:
            - pkg: github.com/irsift/irsift/internal/cli
            - pkg: github.com/irsift/irsift/internal/litmus
            - pkg: github.com/irsift/irsift/internal/passes
            - pkg: github.com/irsift/irsift/internal/cluster
        below-jobs:
          files:
            - "**/internal/report/**"
            - "**/internal/cluster/**"
            - "**/internal/campaign/**"
            - "**/internal/toolchain/**"
            - "**/internal/worker/**"
            - "**/internal/llvm/**"
            - "**/internal/mlir/**"
            - "**/internal/pipeline/**"
            - "**/internal/cache/**"
            - "**/internal/stats/**"
            - "**/internal/lazy/**"
            - "**/internal/shell/**"
            - "**/internal/prose/**"
            - "**/internal/compdb/**"
            - "**/internal/files/**"
            - "**/internal/errs/**"
            - "**/internal/must/**"
          deny:
            - pkg: github.com/irsift/irsift/internal/cli
            - pkg: github.com/irsift/irsift/internal/litmus
            - pkg: github.com/irsift/irsift/internal/passes
            - pkg: github.com/irsift/irsift/internal/kernel
        toolchain:
          files: ["**/internal/toolchain/**"]
          deny:
            - pkg: github.com/irsift/irsift/internal/campaign
        worker:
          files: ["**/internal/worker/**"]
          deny:
            - pkg: github.com/irsift/irsift/internal/campaign
            - pkg: github.com/irsift/irsift/internal/toolchain
        base:
          files:
            - "**/internal/llvm/**"
            - "**/internal/mlir/**"
            - "**/internal/pipeline/**"
            - "**/internal/cache/**"
            - "**/internal/stats/**"
            - "**/internal/lazy/**"
            - "**/internal/shell/**"
            - "**/internal/prose/**"
            - "**/internal/compdb/**"
            - "**/internal/files/**"
            - "**/internal/errs/**"
            - "!$test"
          deny:
            - pkg: github.com/irsift/irsift/internal/campaign
            - pkg: github.com/irsift/irsift/internal/toolchain
            - pkg: github.com/irsift/irsift/internal/worker

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

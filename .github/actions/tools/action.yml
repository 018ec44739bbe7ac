name: Tools
description: Rust, the .NET SDKs and a conda client. The task runner installs the rest.

runs:
  using: composite
  steps:
    # Warnings are errors, so with the runner's own Rust each new lint would fail unrelated changes.
    - shell: bash
      run: |
        rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt --no-self-update
        rustup default 1.95
    - uses: actions/setup-dotnet@v5
      with:
        dotnet-version: |
          8.0.x
          10.0.x
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none

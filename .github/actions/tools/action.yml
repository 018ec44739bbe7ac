name: Tools
description: The .NET SDKs and a conda client. The task runner installs the rest.

runs:
  using: composite
  steps:
    - uses: actions/setup-dotnet@v5
      with:
        dotnet-version: |
          8.0.x
          10.0.x
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none

name: Set up heddle
description: Installs heddle's wheel, makes it the CUDA toolkit of later steps, and keeps its cache between runs.
inputs:
  wheel:
    description: The path or address of a wheel. By default it is that of the release which `uses` names.
    default: ""
runs:
  using: composite
  steps:
    - id: install
      shell: bash
      run: '"$GITHUB_ACTION_PATH/install.sh"'
      env:
        WHEEL: ${{ inputs.wheel }}
        REPOSITORY: ${{ github.action_repository }}
        RELEASE: ${{ github.action_ref }}
        GH_TOKEN: ${{ github.token }}
    # An entry never changes, so each commit saves its own, and starts from the newest.
    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/heddle-cache
        key: heddle-${{ steps.install.outputs.digest }}-${{ github.job }}-${{ github.sha }}
        restore-keys: heddle-${{ steps.install.outputs.digest }}-${{ github.job }}-

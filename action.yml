name: Set up slotpress
description: Puts slotpress on the PATH of a Linux or macOS job. Each version is built or downloaded once.

inputs:
  source:
    description: GIT_URL#REF to build a tag, branch or commit, or URL#sha256=HEX to download a binary
    required: false

runs:
  using: composite
  steps:
    - id: pin
      shell: bash
      env:
        SLOTPRESS_SOURCE: ${{ inputs.source }}
      run: |
        source=$(bash "$GITHUB_ACTION_PATH/.github/slotpress/install.sh" pin)
        echo "source=$source" >>"$GITHUB_OUTPUT"
        echo "key=slotpress-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-${source#*#}" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/slotpress
        key: ${{ steps.pin.outputs.key }}
    - shell: bash
      env:
        SLOTPRESS_SOURCE: ${{ steps.pin.outputs.source }}
      run: | # zizmor: ignore[github-env] the folder is fixed, and putting it on the PATH is the point
        bash "$GITHUB_ACTION_PATH/.github/slotpress/install.sh" into "$RUNNER_TEMP/slotpress"
        echo "$RUNNER_TEMP/slotpress/bin" >>"$GITHUB_PATH"
    # Now, since a job that fails later would save nothing.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/slotpress
        key: ${{ steps.pin.outputs.key }}

name: Stand-in for actions/upload-artifact
description: Copies the artifact to where the test looks for it.

inputs:
  name:
    description: The artifact's name
  path:
    description: A file or a folder
  retention-days:
    description: Not used

runs:
  using: composite
  steps:
    - shell: bash
      env:
        NAME: ${{ inputs.name }}
        SOURCE: ${{ inputs.path }}
      run: cp -R "$SOURCE" "$ARTIFACTS/$NAME"

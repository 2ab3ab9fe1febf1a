name: Stand-in for actions/checkout
description: Leaves a clone as that action does, shallow by default, with the token as a header for the forge.

inputs:
  token:
    description: What git logs in with
    default: ${{ github.token }}
  fetch-depth:
    description: 0 fetches every branch, with its history
    default: "1"
  persist-credentials:
    description: Whether later steps may use the token
    default: "true"

runs:
  using: composite
  steps:
    - shell: bash
      env:
        TOKEN: ${{ inputs.token }}
        DEPTH: ${{ inputs.fetch-depth }}
        PERSIST: ${{ inputs.persist-credentials }}
      run: |
        cd "$GITHUB_WORKSPACE"
        header=http.$GITHUB_SERVER_URL/.extraheader
        git init --quiet
        git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
        git config "$header" "AUTHORIZATION: basic $(printf x-access-token:%s "${TOKEN:?}" | base64 | tr -d '\n')"
        if [[ $DEPTH == 0 ]]; then
          git fetch --quiet origin '+refs/heads/*:refs/remotes/origin/*' "$GITHUB_SHA"
        else
          git fetch --quiet --depth="$DEPTH" origin "+$GITHUB_SHA:refs/remotes/origin/$GITHUB_REF_NAME"
        fi
        if [[ $GITHUB_REF == refs/heads/* ]]; then
          git checkout --quiet -B "$GITHUB_REF_NAME" "$GITHUB_SHA"
        else
          git checkout --quiet --detach "$GITHUB_SHA"
        fi
        [[ $PERSIST == true ]] || git config --unset "$header"

# Written by `slotpress init`. When sites, branches or slots change, delete this file and run that again.
# Made for config dee5019b338c
# slotpress.toml has no site, so nothing starts by itself.
name: Review posts

on:
  workflow_dispatch:

permissions: {}

jobs:
  review:
    name: review
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency:
      group: ${{ github.workflow }}-${{ github.ref }}
      cancel-in-progress: true
    permissions:
      contents: read
      pull-requests: write
    env:
      BASE: ${{ github.base_ref || github.event.merge_group.base_ref || github.ref_name }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: true
      - uses: ./.github/slotpress
        with:
          source: ${{ vars.SLOTPRESS_SOURCE }}
      - id: check
        name: Check
        run: slotpress check --base "origin/${BASE#refs/heads/}"
      # Only the check decides the result: a reviewer needs the plan most when something is wrong.
      - name: Plan
        if: ${{ !cancelled() && steps.check.outcome != 'skipped' }}
        continue-on-error: true
        env:
          FORGE_TOKEN: ${{ github.token }}
          CHECK: ${{ steps.check.outcome }}
          # The job of a fork's or Dependabot's pull request may not comment.
          NUMBER: >-
            ${{ github.event.pull_request.head.repo.full_name == github.repository
            && github.event.pull_request.user.login != 'dependabot[bot]'
            && github.event.pull_request.number || '' }}
        run: |
          mkdir "$RUNNER_TEMP/review"
          slotpress plan --base "origin/${BASE#refs/heads/}" --format markdown \
            ${NUMBER:+--comment "$NUMBER" --check "$CHECK"} >>"$GITHUB_STEP_SUMMARY"
      - name: Preview
        if: ${{ !cancelled() && steps.check.outcome != 'skipped' }}
        continue-on-error: true
        run: slotpress preview --base "origin/${BASE#refs/heads/}" --out "$RUNNER_TEMP/review/preview.html"
      # This action does not work on Enterprise Server.
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: >-
          !cancelled() && steps.check.outcome != 'skipped'
          && (github.server_url == 'https://github.com' || endsWith(github.server_url, '.ghe.com'))
        with:
          name: preview
          path: ${{ runner.temp }}/review
          overwrite: true
          retention-days: 14

<% include "header.yml" %>
name: Review posts

on:
<%- if jobs.is_inert %>
  workflow_dispatch:
<%- else %>
  pull_request:
    branches: <{ jobs.branch_filter() }>
<%- endif %>

permissions: {}

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency:
      group: slotpress-review-${{ github.ref }}
      cancel-in-progress: true
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: ./.github/slotpress
        with:
          source: ${{ vars.SLOTPRESS_SOURCE }}
      - id: review
        name: Check, plan and preview
        env:
          BASE: origin/${{ github.base_ref || github.ref_name }}
        run: bash .github/slotpress/review.sh "$BASE" "$RUNNER_TEMP/review"
      - name: Show the plan in the summary
        if: ${{ !cancelled() && steps.review.outcome != 'skipped' }}
        run: cat "$RUNNER_TEMP/review/plan.md" >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && steps.review.outcome != 'skipped' }}
        with:
          name: preview
          path: ${{ runner.temp }}/review/preview.html
          overwrite: true
          retention-days: 14
      # The token of a fork's or Dependabot's pull request cannot write.
      - name: Show the plan in a comment
        if: >-
          !cancelled() && steps.review.outcome != 'skipped'
          && github.event.pull_request.head.repo.full_name == github.repository
          && github.event.pull_request.user.login != 'dependabot[bot]'
        env:
          SLOTPRESS_API_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: bash .github/slotpress/report.sh comment "$NUMBER" "$RUNNER_TEMP/review/plan.md"

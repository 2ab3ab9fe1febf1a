<% include "header.yml" %>
name: Review posts<{ jobs.place() }>

on:
<%- if jobs.is_inert %>
  workflow_dispatch:
<%- else %>
  pull_request:
    branches: <{ jobs.branch_filter() }>
<%- if on_github %>
  merge_group:
<%- endif %>
<%- endif %>

<% include "actions/top.yml" %>

jobs:
  review:
    name: review<{ jobs.place() }>
    runs-on: ubuntu-latest
<%- if on_github %>
    timeout-minutes: 30
    concurrency:
      group: ${{ github.workflow }}-${{ github.ref }}
      cancel-in-progress: true
    permissions:
      contents: read
      pull-requests: write
<%- endif %>
    env:
      BASE: ${{ github.base_ref || <% if on_github %>github.event.merge_group.base_ref || <% endif %>github.ref_name }}
    steps:
      - uses: <{ pins::CHECKOUT }>
        with:
          fetch-depth: 0
          persist-credentials: true
<%- include "actions/install.yml" %>
      - id: check
        name: Check
        run: slotpress check --base "origin/${BASE#refs/heads/}"
      # Only the check decides the result: a reviewer needs the plan most when something is wrong.
      - name: Plan
        if: ${{ !cancelled() && steps.check.outcome != 'skipped' }}
        continue-on-error: true
        env:
          FORGE_TOKEN: ${{ <% if on_github %>github.token<% else %>secrets.FORGE_TOKEN<% endif %> }}
          CHECK: ${{ steps.check.outcome }}
          # The job of a fork's<% if on_github %> or Dependabot's<% endif %> pull request may not comment.
          NUMBER: >-
            ${{ github.event.pull_request.head.repo.full_name == github.repository
<%- if on_github %>
            && github.event.pull_request.user.login != 'dependabot[bot]'
<%- endif %>
            && github.event.pull_request.number || '' }}
        run: |
          mkdir "$RUNNER_TEMP/review"
          slotpress plan --base "origin/${BASE#refs/heads/}" --format markdown \
            ${NUMBER:+--comment "$NUMBER" --check "$CHECK"} ><% if on_github %>>"$GITHUB_STEP_SUMMARY"<% else %>"$RUNNER_TEMP/review/plan.md"<% endif %>
      - name: Preview
        if: ${{ !cancelled() && steps.check.outcome != 'skipped' }}
        continue-on-error: true
        run: slotpress preview --base "origin/${BASE#refs/heads/}" --out "$RUNNER_TEMP/review/preview.html"
<%- if on_github %>
      # This action does not work on Enterprise Server.
      - uses: <{ pins::UPLOAD }>
        if: >-
          !cancelled() && steps.check.outcome != 'skipped'
          && (github.server_url == 'https://github.com' || endsWith(github.server_url, '.ghe.com'))
<%- else %>
      # Later versions of this action work on GitHub alone.
      - uses: <{ pins::PORTABLE_UPLOAD }>
        if: ${{ !cancelled() && steps.check.outcome != 'skipped' }}
<%- endif %>
        with:
          name: preview
          path: ${{ runner.temp }}/review
<%- if on_github %>
          overwrite: true
<%- endif %>
          retention-days: 14

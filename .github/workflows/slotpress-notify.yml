# Written by `slotpress init`. When sites, branches or slots change, delete this file and run that again.
# Made for config dee5019b338c
# slotpress.toml has no site, so nothing starts by itself.
name: Answer comments

on:
  workflow_dispatch:

permissions: {}

# A comment only starts the job. slotpress reads it from the forge, and asks whether its author may write.
jobs:
  notify-1:
    if: >-
      github.event_name == 'workflow_dispatch'
      || !github.event.issue.pull_request && contains(github.event.comment.body, '/slotpress')
    name: notify (blog)
    runs-on: ubuntu-latest
    concurrency:
      group: slotpress-notify-blog
    timeout-minutes: 150
    environment:
      name: slotpress-blog
      deployment: false
    permissions:
      contents: write
      issues: write
      pull-requests: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: true
          token: ${{ secrets.FORGE_TOKEN || github.token }}
          # Optional: unlike the job's token, a deploy key can be let past branch protection.
          ssh-key: ${{ secrets.SLOTPRESS_DEPLOY_KEY }}
      - uses: ./.github/slotpress
        with:
          source: ${{ vars.SLOTPRESS_SOURCE }}
      - name: Keep the site's issue, and answer its comments
        env:
          FORGE_TOKEN: ${{ secrets.FORGE_TOKEN || github.token }}
          WP_USER: ${{ secrets.WP_USER }}
          WP_APP_PASSWORD: ${{ secrets.WP_APP_PASSWORD }}
        run: slotpress notify --site blog

# Written by `slotpress init`. When sites, branches or slots change, delete this file and run that again.
# Made for config dee5019b338c
# slotpress.toml has no site, so nothing starts by itself.
name: Reconcile posts

on:
  workflow_dispatch:

permissions: {}

jobs:
  # Looks for edits made in WordPress and for stray copies. It changes no post.
  reconcile:
    name: reconcile (${{ matrix.site }})
    strategy:
      fail-fast: false
      matrix:
        include:
          - { site: "blog", branch: "main", wait: 40m }
    runs-on: ubuntu-latest
    timeout-minutes: 150
    concurrency:
      group: slotpress-reconcile-${{ matrix.site }}
      cancel-in-progress: false
    environment:
      name: slotpress-${{ matrix.site }}
      deployment: false
    permissions:
      contents: write
      issues: write
    env:
      SLOTPRESS_SITE: ${{ matrix.site }}
      SLOTPRESS_BRANCH: ${{ matrix.branch }}
    steps:
      - uses: actions/checkout@v7
        with:
          # Optional: unlike the job's token, a deploy key can be let past branch protection.
          ssh-key: ${{ secrets.SLOTPRESS_DEPLOY_KEY }}
      - uses: ./.github/slotpress
        with:
          source: ${{ vars.SLOTPRESS_SOURCE }}
      # With exec, the signal that cancels the job reaches slotpress, which records what it has sent.
      - id: run
        name: Run reconcile
        env:
          WP_APP_PASSWORD: ${{ secrets.WP_APP_PASSWORD }}
          WP_USER: ${{ secrets.WP_USER }}
        run: exec slotpress reconcile --site "$SLOTPRESS_SITE"
      - name: Open, update or close the site's issue
        if: ${{ !cancelled() }}
        env:
          SLOTPRESS_API_TOKEN: ${{ github.token }}
          OUTCOME: ${{ steps.run.outcome }}
        run: bash .github/slotpress/report.sh issue "$SLOTPRESS_SITE" "$SLOTPRESS_BRANCH" reconcile "$OUTCOME"

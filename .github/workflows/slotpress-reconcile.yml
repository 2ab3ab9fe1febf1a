# Written by `slotpress init`. When sites, branches or slots change, delete this file and run that again.
# Made for config dee5019b338c
# slotpress.toml has no site, so nothing starts by itself.
name: Reconcile posts

on:
  workflow_dispatch:

permissions: {}

# Compares the site with git, publishes what that or a dropped run has left to do, and proposes editors' changes.
jobs:
  reconcile-1:
    name: reconcile (blog)
    runs-on: ubuntu-latest
    concurrency:
      group: slotpress-reconcile-blog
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
      # With exec, the signal that cancels the job reaches slotpress, which records what it has sent.
      - id: reconcile
        name: Run reconcile
        env:
          FORGE_TOKEN: ${{ secrets.FORGE_TOKEN || github.token }}
          WP_USER: ${{ secrets.WP_USER }}
          WP_APP_PASSWORD: ${{ secrets.WP_APP_PASSWORD }}
        run: exec slotpress reconcile --site blog
      - id: publish
        name: Run publish
        if: ${{ !cancelled() }}
        env:
          FORGE_TOKEN: ${{ secrets.FORGE_TOKEN || github.token }}
          WP_USER: ${{ secrets.WP_USER }}
          WP_APP_PASSWORD: ${{ secrets.WP_APP_PASSWORD }}
        run: exec slotpress publish --site blog --wait 40m
      - name: Propose the editors' changes
        if: ${{ !cancelled() }}
        env:
          FORGE_TOKEN: ${{ secrets.FORGE_TOKEN || github.token }}
          WP_USER: ${{ secrets.WP_USER }}
          WP_APP_PASSWORD: ${{ secrets.WP_APP_PASSWORD }}
        run: slotpress sync --propose --site blog
      - name: Keep the site's issue after reconcile, and answer its comments
        if: ${{ !cancelled() }}
        env:
          FORGE_TOKEN: ${{ secrets.FORGE_TOKEN || github.token }}
          WP_USER: ${{ secrets.WP_USER }}
          WP_APP_PASSWORD: ${{ secrets.WP_APP_PASSWORD }}
          OUTCOME: ${{ steps.reconcile.outcome }}
        run: slotpress notify --site blog --after reconcile --outcome "$OUTCOME"
      - name: Keep the site's issue after publish, and answer its comments
        if: ${{ !cancelled() }}
        env:
          FORGE_TOKEN: ${{ secrets.FORGE_TOKEN || github.token }}
          WP_USER: ${{ secrets.WP_USER }}
          WP_APP_PASSWORD: ${{ secrets.WP_APP_PASSWORD }}
          OUTCOME: ${{ steps.publish.outcome }}
        run: slotpress notify --site blog --after publish --outcome "$OUTCOME"

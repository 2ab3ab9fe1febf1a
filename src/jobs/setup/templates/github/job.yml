    name: <{ job }> (${{ matrix.site }})
    strategy:
      fail-fast: false
      matrix:
<%- if job != "reconcile" && jobs.branches().len() > 1 %>
        # A push runs only its own branch's sites.
        include: >-
          ${{ fromJSON(
<%- for branch in jobs.branches() %>
          github.event_name == 'push' && github.ref_name == '<{ branch }>' && '<{ jobs.matrix(Some(branch)) }>' ||
<%- endfor %>
          '<{ jobs.matrix(None) }>') }}
<%- else %>
        include:
<%- for site in jobs.sites %>
          - { site: "<{ site.name }>", branch: "<{ site.branch }>", wait: <{ site.wait }> }
<%- endfor %>
<%- endif %>
    runs-on: ubuntu-latest
    timeout-minutes: 150
    concurrency:
      group: slotpress-<{ job }>-${{ matrix.site }}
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
<%- if job == "wait" %>
      SLOTPRESS_WAIT: ${{ matrix.wait }}
<%- endif %>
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
        name: Run <{ command }>
        env:
<%- for (name, value) in jobs.github_secrets() %>
          <{ name }>: ${{ <{ value }> }}
<%- endfor %>
        run: exec slotpress <{ command }> --site "$SLOTPRESS_SITE"<% if job == "wait" %> --wait "$SLOTPRESS_WAIT"<% endif %>
      - name: Open, update or close the site's issue
        if: ${{ !cancelled() }}
        env:
          SLOTPRESS_API_TOKEN: ${{ github.token }}
          OUTCOME: ${{ steps.run.outcome }}
        run: bash .github/slotpress/report.sh issue "$SLOTPRESS_SITE" "$SLOTPRESS_BRANCH" <{ command }> "$OUTCOME"

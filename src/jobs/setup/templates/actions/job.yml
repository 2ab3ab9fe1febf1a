    name: <{ job }> (<{ site.name }>)
    runs-on: ubuntu-latest
    concurrency:
      group: slotpress-<{ job }>-<{ site.name }>
<%- if on_github %>
    timeout-minutes: 150
    environment:
      name: slotpress-<{ site.name }>
      deployment: false
    permissions:
      contents: write
      issues: write
      pull-requests: write
<%- endif %>
    steps:
      - uses: <{ pins::CHECKOUT }>
        with:
          persist-credentials: true
          token: ${{ secrets.FORGE_TOKEN<% if on_github %> || github.token<% endif %> }}
<%- if on_github %>
          # Optional: unlike the job's token, a deploy key can be let past branch protection.
          ssh-key: ${{ secrets.SLOTPRESS_DEPLOY_KEY }}
<%- endif %>
<%- include "actions/install.yml" %>
<%- if job != "notify" %>
      # With exec, the signal that cancels the job reaches slotpress, which records what it has sent.
      - id: run
        name: Run <{ command }>
<% include "actions/secrets.yml" %>
        run: exec slotpress <{ command }> --site <{ site.name }><% if job == "wait" %> --wait <{ site.wait }><% endif %>
<%- endif %>
<%- if job == "reconcile" %>
      - name: Propose the editors' changes
        if: ${{ !cancelled() }}
<% include "actions/secrets.yml" %>
        run: slotpress sync --propose --site <{ site.name }>
<%- endif %>
      - name: Keep the site's issue, and answer its comments
<%- if job != "notify" %>
        if: ${{ !cancelled() }}
<%- endif %>
<% include "actions/secrets.yml" %>
<%- if job != "notify" %>
          OUTCOME: ${{ steps.run.outcome }}
<%- endif %>
        run: slotpress notify --site <{ site.name }><% if job != "notify" %> --after <{ command }> --outcome "$OUTCOME"<% endif %>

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
<%- if job == "notify" %>
      - name: Keep the site's issue, and answer its comments
<% include "actions/secrets.yml" %>
        run: slotpress notify --site <{ site.name }>
<%- else %>
      # With exec, the signal that cancels the job reaches slotpress, which records what it has sent.
<%- if job == "reconcile" %>
      - id: reconcile
        name: Run reconcile
<% include "actions/secrets.yml" %>
        run: exec slotpress reconcile --site <{ site.name }>
<%- endif %>
      - id: publish
        name: Run publish
<%- if job == "reconcile" %>
        if: ${{ !cancelled() }}
<%- endif %>
<% include "actions/secrets.yml" %>
        run: exec slotpress publish --site <{ site.name }><% if job != "publish" || site.hands_over %> --wait <{ site.wait }><% endif %>
<%- if job == "reconcile" %>
      - name: Propose the editors' changes
        if: ${{ !cancelled() }}
<% include "actions/secrets.yml" %>
        run: slotpress sync --propose --site <{ site.name }>
<%- let command = "reconcile" %>
<% include "actions/outcome.yml" %>
<%- endif %>
<%- let command = "publish" %>
<% include "actions/outcome.yml" %>
<%- endif %>

      - name: Keep the site's issue after <{ command }>, and answer its comments
        if: ${{ !cancelled() }}
<% include "actions/secrets.yml" %>
          OUTCOME: ${{ steps.<{ command }>.outcome }}
        run: slotpress notify --site <{ site.name }> --after <{ command }> --outcome "$OUTCOME"

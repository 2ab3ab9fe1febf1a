        env:
          FORGE_TOKEN: ${{ secrets.FORGE_TOKEN<% if on_github %> || github.token<% endif %> }}
<%- for name in site.secrets %>
          <{ name }>: ${{ secrets.<{ name }> }}
<%- endfor %>

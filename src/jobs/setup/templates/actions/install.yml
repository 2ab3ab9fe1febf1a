<%- if on_github %>
      - uses: ./.github/slotpress
        with:
          source: ${{ vars.SLOTPRESS_SOURCE }}
<%- else %>
      # No cache: a pull request's job could write to it.
      - name: Get slotpress
        env:
          SLOTPRESS_SOURCE: ${{ vars.SLOTPRESS_SOURCE }}
        run: |
          bash "$GITHUB_WORKSPACE/.gitea/slotpress/install.sh" into "$RUNNER_TEMP/slotpress"
          echo "$RUNNER_TEMP/slotpress/bin" >>"$GITHUB_PATH"
<%- endif %>

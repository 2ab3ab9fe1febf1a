permissions: {}
<%- if !jobs.folder.is_empty() %>

defaults:
  run:
    working-directory: "./<{ jobs.folder }>"
<%- endif %>

<% include "header.yml" %>
name: Publish posts<{ jobs.place() }>

on:
<%- if !jobs.is_inert %>
  push:
    branches: <{ jobs.branch_filter() }>
<%- if let Some(paths) = jobs.path_filter() %>
    paths: <{ paths }>
<%- endif %>
  schedule: # in UTC
<%- for cron in jobs.schedule.publish %>
    - cron: "<{ cron.line }>" # <{ cron.purpose }>
<%- endfor %>
<%- endif %>
  workflow_dispatch:

<% include "actions/top.yml" %>

# `publish` acts on a merge at once. It waits for no slot, and never queues behind a job that does.
# `wait` stays for the slots that are near, and looks for new merges every minute. With none near, it ends at once.
jobs:
<%- let command = "publish" %>
<%- for site in jobs.sites %>
<%- let job = "publish" %>
<%- if !loop.first %>
<% endif %>
  publish-<{ loop.index }>:
    if: github.event_name == 'workflow_dispatch' || github.event_name == 'push' && github.ref_name == '<{ site.branch }>'
<% include "actions/job.yml" %>
<%- let job = "wait" %>

  wait-<{ loop.index }>:
    needs: publish-<{ loop.index }>
    if: ${{ !cancelled() && (github.event_name != 'push' || github.ref_name == '<{ site.branch }>') }}
<% include "actions/job.yml" %>
<%- endfor %>

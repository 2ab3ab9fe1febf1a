<% include "header.yml" %>
name: Publish posts<{ jobs.place() }>

on:
<%- if !jobs.is_inert %>
  push:
    branches: <{ jobs.branch_filter() }>
<%- if let Some(paths) = jobs.path_filter() %>
    paths: <{ paths }>
<%- endif %>
<%- for cron in jobs.schedule.publish %>
<%- if loop.first %>
  schedule: # in UTC
<%- endif %>
    - cron: "<{ cron.line }>" # <{ cron.purpose }>
<%- endfor %>
<%- endif %>
  workflow_dispatch:

<% include "actions/top.yml" %>

<% if jobs.has_waiting_job() -%>
# `publish` acts on a merge at once. It waits for no slot, and never queues behind a job that does.
# `wait` stays for the slots that are near, and looks for new merges every minute. With none near, it ends at once.
<%- else -%>
# WordPress keeps the time. `publish` hands a post over at its merge, and stays only for a slot too near for that.
<%- endif %>
jobs:
<%- for site in jobs.sites %>
<%- let job = "publish" %>
<%- if !loop.first %>
<% endif %>
  publish-<{ loop.index }>:
<%- if site.hands_over %>
    if: github.event_name != 'push' || github.ref_name == '<{ site.branch }>'
<%- else %>
    if: github.event_name == 'workflow_dispatch' || github.event_name == 'push' && github.ref_name == '<{ site.branch }>'
<%- endif %>
<% include "actions/job.yml" %>
<%- if !site.hands_over %>
<%- let job = "wait" %>

  wait-<{ loop.index }>:
    needs: publish-<{ loop.index }>
    if: ${{ !cancelled() && (github.event_name != 'push' || github.ref_name == '<{ site.branch }>') }}
<% include "actions/job.yml" %>
<%- endif %>
<%- endfor %>

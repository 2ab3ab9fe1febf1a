<% include "header.yml" %>
name: Publish posts

on:
<%- if !jobs.is_inert %>
  push:
    branches: <{ jobs.branch_filter() }>
  schedule: # in UTC
<%- for cron in jobs.schedule.publish %>
    - cron: "<{ cron.line }>" # <{ cron.purpose }>
<%- endfor %>
<%- endif %>
  workflow_dispatch:

permissions: {}

jobs:
<%- let command = "publish" %>
<%- let job = "publish" %>
  # Acts on a merge at once. It waits for no slot, and never queues behind a job that does.
  publish:
    if: github.event_name != 'schedule'
<% include "github/job.yml" %>
<%- let job = "wait" %>

  # Stays for the slots that are near, and looks for new merges every minute. With none near, it ends at once.
  wait:
    needs: publish
    if: ${{ !cancelled() }}
<% include "github/job.yml" %>

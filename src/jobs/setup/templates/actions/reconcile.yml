<% include "header.yml" %>
name: Reconcile posts<{ jobs.place() }>

on:
<%- if !jobs.is_inert %>
  schedule: # in UTC
    - cron: "<{ jobs.schedule.reconcile }>"
<%- endif %>
  workflow_dispatch:

<% include "actions/top.yml" %>

# Publishes what is due. Then looks for stray copies, and for edits made in WordPress, which it proposes.
jobs:
<%- let job = "reconcile" %>
<%- for site in jobs.sites %>
<%- if !loop.first %>
<% endif %>
  reconcile-<{ loop.index }>:
<% include "actions/job.yml" %>
<%- endfor %>

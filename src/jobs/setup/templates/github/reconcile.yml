<% include "header.yml" %>
name: Reconcile posts

on:
<%- if !jobs.is_inert %>
  schedule: # in UTC
    - cron: "<{ jobs.schedule.reconcile }>"
<%- endif %>
  workflow_dispatch:

permissions: {}

jobs:
<%- let command = "reconcile" %>
<%- let job = "reconcile" %>
  # Looks for edits made in WordPress and for stray copies. It writes nothing to the site.
  reconcile:
<% include "github/job.yml" %>

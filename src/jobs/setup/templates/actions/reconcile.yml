<% include "header.yml" %>
name: Reconcile posts<{ jobs.place() }>

on:
<%- if !jobs.is_inert %>
  schedule: # in UTC
    - cron: "<{ jobs.schedule.reconcile }>"
<%- endif %>
  workflow_dispatch:

<% include "actions/top.yml" %>

# Compares the site with git, publishes what that or a dropped run has left to do, and proposes editors' changes.
jobs:
<%- let job = "reconcile" %>
<%- for site in jobs.sites %>
<%- if !loop.first %>
<% endif %>
  reconcile-<{ loop.index }>:
<% include "actions/job.yml" %>
<%- endfor %>

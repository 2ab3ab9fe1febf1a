//! The public actions that workflows use, each at one commit: a tag can be moved, and these steps see secrets.

pub const CHECKOUT: &str = "actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1";
pub const UPLOAD: &str = "actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0";
/// The last kind that works off GitHub's own servers.
pub const PORTABLE_UPLOAD: &str =
    "actions/upload-artifact@c24449f33cd45d4826c6702db7e49f7cdb9b551d # v3.2.1-node20";

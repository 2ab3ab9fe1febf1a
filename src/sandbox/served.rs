//! The stand-in over loopback HTTP.

use std::sync::{Arc, Mutex, MutexGuard};

use chrono::Utc;

use super::StandIn;
use super::loopback::{Loopback, lock};
use crate::support::problem::Result;

/// A stand-in that answers on a loopback port until it is dropped.
pub struct Served {
    site: Arc<Mutex<StandIn>>,
    server: Loopback,
}

pub fn serve(site: StandIn) -> Result<Served> {
    let site = Arc::new(Mutex::new(site));
    let shared = site.clone();
    let server = Loopback::start(move |request| Some(lock(&shared).handle(&request, Utc::now())))?;
    Ok(Served { site, server })
}

impl Served {
    /// Such as `http://127.0.0.1:8080`.
    pub fn url(&self) -> &str {
        self.server.url()
    }

    /// Locks the site to read or change it directly. It answers no request until the guard is dropped.
    pub fn site(&self) -> MutexGuard<'_, StandIn> {
        lock(&self.site)
    }
}

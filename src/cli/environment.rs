//! What the process is given: secrets, the name of the CI run, signals and an async runtime.

use std::rc::Rc;

use crate::io::http::Http;
use crate::io::wordpress::{Client, Credentials};
use crate::jobs::publish::Connection;
use crate::model::config::Site;
use crate::support::clock::{Clock, SystemClock};
use crate::support::interrupt::Interrupt;
use crate::support::problem::Result;

/// An empty variable counts as unset, since that is how CI passes a missing secret.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Reads the site's credentials and sets up HTTP for it. Nothing is sent yet.
pub fn connect(site: &Site) -> Result<Connection> {
    Ok((Credentials::from_env(site, &variable)?, Rc::new(Http::new(&site.url, site.timeout))))
}

/// For the commands that read a site outside a run.
pub fn client(site: &Site) -> Result<Client> {
    let (credentials, transport) = connect(site)?;
    Ok(Client::new(site.url.clone(), credentials, transport, Rc::new(SystemClock), Interrupt::default()))
}

/// How the ledger names this run: one line, fit for a commit message.
pub fn agent(given: Option<String>) -> String {
    const MAX_CHARS: usize = 200;
    let github =
        || Some(format!("github:{}.{}", variable("GITHUB_RUN_ID")?, variable("GITHUB_RUN_ATTEMPT")?));
    let gitlab = || Some(format!("gitlab:{}", variable("CI_JOB_ID")?));
    let name = given
        .or_else(github)
        .or_else(gitlab)
        .unwrap_or_else(|| format!("local:{}", &SystemClock.random_hex()[..8]));
    name.chars().take(MAX_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .expect("a runtime needs only a few file handles")
}

pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    runtime().block_on(work)
}

/// Raised by SIGINT or SIGTERM. A second SIGINT ends the process at once.
///
/// The listener has its own thread, so that a signal during a git command is known before the next write.
pub fn interrupt_on_signal() -> Interrupt {
    let (interrupt, runtime) = (Interrupt::default(), runtime());
    let signals = runtime.block_on(async { Signals::listen() });
    if let Ok(mut signals) = signals {
        let interrupt = interrupt.clone();
        std::thread::spawn(move || {
            runtime.block_on(async {
                tokio::select! {
                    _ = signals.interrupt.recv() => {}
                    _ = signals.terminate.recv() => {}
                }
                interrupt.raise();
                super::terminal::progress("interrupted: recording what was sent and what was not");
                signals.interrupt.recv().await;
                std::process::exit(1);
            })
        });
    }
    interrupt
}

#[cfg(unix)]
struct Signals {
    interrupt: tokio::signal::unix::Signal,
    terminate: tokio::signal::unix::Signal,
}

#[cfg(windows)]
struct Signals {
    interrupt: tokio::signal::windows::CtrlC,
    terminate: tokio::signal::windows::CtrlBreak,
}

impl Signals {
    #[cfg(unix)]
    fn listen() -> std::io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self { interrupt: signal(SignalKind::interrupt())?, terminate: signal(SignalKind::terminate())? })
    }

    #[cfg(windows)]
    fn listen() -> std::io::Result<Self> {
        Ok(Self {
            interrupt: tokio::signal::windows::ctrl_c()?,
            terminate: tokio::signal::windows::ctrl_break()?,
        })
    }
}

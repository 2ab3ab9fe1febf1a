//! The rig for integration tests.
//!
//! A test is a function that takes a [`Site`] or a [`Scenario`]. A macro then names the sites it runs on:
//!
//! ```ignore
//! on_both_sites!(a_due_post_goes_live);
//!
//! fn a_due_post_goes_live(s: Scenario) {
//!     s.post("brief", "");
//!     s.merge();
//!     s.ci(&["publish"]).exits(0);
//!     assert_eq!(s.site.states(), ["brief publish"]);
//! }
//! ```

mod client;
pub mod gitea;
mod process;
mod real;
mod scenario;
mod site;

pub use client::{Client, Reply};
pub use gitea::Gitea;
pub use process::{Finished, Running};
pub use scenario::Scenario;
pub use site::Site;

use chrono::{TimeDelta, Utc};

/// Defines `TEST::stand_in` and `TEST::real` for each function named.
macro_rules! on_both_sites {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[test]
            fn stand_in() {
                super::$test($crate::support::Site::stand_in().into());
            }

            $crate::support::on_real_site!(@test $test);
        }
    )+};
}

/// Defines `TEST::real` for each function named.
macro_rules! on_real_site {
    (@test $test:ident) => {
        #[test]
        #[ignore = "needs real WordPress: use tests/run"]
        fn real() {
            super::$test($crate::support::Site::real().into());
        }
    };
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            $crate::support::on_real_site!(@test $test);
        }
    )+};
}

/// Defines `TEST::real_gitea` for each function named, which takes a [`Gitea`].
macro_rules! on_real_gitea {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[test]
            #[ignore = "needs real Gitea: use tests/run, with micromamba installed"]
            fn real_gitea() {
                super::$test($crate::support::Gitea::start());
            }
        }
    )+};
}

pub(crate) use {on_both_sites, on_real_gitea, on_real_site};

/// A time this many seconds ahead, for a slot or a `date_gmt`.
pub fn in_seconds(seconds: i64) -> String {
    (Utc::now() + TimeDelta::seconds(seconds)).format("%Y-%m-%dT%H:%M:%SZ").to_string()
}

/// A PNG of one pixel. Each `variant` has other bytes, after the image's end.
pub fn png(variant: u8) -> Vec<u8> {
    let image = "89504e470d0a1a0a0000000d49484452000000010000000108000000003a7e9b55\
                 0000000a49444154789c636800000082008177cd72b60000000049454e44ae426082";
    [hex::decode(image).unwrap(), vec![variant]].concat()
}

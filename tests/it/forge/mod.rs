//! One contract for three forges: each story runs on mocks of GitHub and GitLab, and on a real Gitea.

mod client;
mod edits;
mod issue;
pub mod mock;
mod plan;
mod requests;
mod rig;

/// Defines `TEST::github`, `TEST::gitlab` and `TEST::real_gitea` for each function named.
macro_rules! on_every_forge {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            use slotpress::io::forge::ForgeKind;
            use $crate::forge::rig::Rig;

            #[test]
            fn github() {
                super::$test(Rig::on_mock(ForgeKind::GitHub));
            }

            #[test]
            fn gitlab() {
                super::$test(Rig::on_mock(ForgeKind::GitLab));
            }

            #[test]
            #[ignore = "needs real Gitea: use tests/run, with micromamba installed"]
            fn real_gitea() {
                super::$test(Rig::on_gitea($crate::support::Gitea::start()));
            }
        }
    )+};
}

use on_every_forge;

//! `slotpress demo`, and the scratch set-up that it shares with `drill`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::TempDir;

use crate::support::Scenario;

fn entries(folder: &Path) -> Vec<std::path::PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn the_tour_needs_nothing_and_leaves_nothing() {
    let (s, folder) = (Scenario::new(), TempDir::new().unwrap());
    let mut command = s.command(folder.path(), &["demo"]);
    command
        .env_remove("WP_USER")
        .env_remove("WP_APP_PASSWORD")
        .env_remove("HOME")
        .env("TMPDIR", folder.path());
    s.start(&mut command)
        .finish()
        .exits(0)
        .says("published market-close")
        .says("held rate-decision: nothing proves whether its create was applied")
        .says("slotpress resolve rate-decision --absent --reason \"WHY\"")
        .says("4 files, 2 faults, 4 posts: no duplicate. Each of the 8 writes")
        .says("operator   Resolve with --absent: rate-decision");
    assert!(entries(folder.path()).is_empty());
}

#[test]
fn the_users_git_set_up_has_no_effect_and_their_repository_is_left_alone() {
    let (s, home) = (Scenario::new(), TempDir::new().unwrap());
    let write = |path: &str, text: &str| {
        let file = home.path().join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, text).unwrap();
        fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
    };
    for hook in ["pre-commit", "pre-receive", "reference-transaction"] {
        write(&format!("hooks/{hook}"), "#!/bin/sh\nexit 1\n");
    }
    write(".config/git/attributes", "* working-tree-encoding=UTF-16\n");
    let settings = "[commit]\ngpgSign = true\n[gpg]\nprogram = false\n[protocol \"file\"]\nallow = never\n\
                    [init]\ndefaultRefFormat = reftable\n[core]\nhooksPath = ~/hooks\n";
    write(".gitconfig", settings);
    let state = || [&s.writer, &s.remote].map(|repository| s.git(repository, &["log", "--all", "--reflog"]));
    let (before, git_folder) = (state(), s.writer.join(".git"));
    let objects = || s.git(&s.writer, &["count-objects"]);
    let objects_before = objects();

    let mut command = s.command(&s.writer, &["demo"]);
    command.env("HOME", home.path()).env("GIT_TEMPLATE_DIR", home.path()).env("GIT_DIR", &git_folder);
    command.env("GIT_OBJECT_DIRECTORY", git_folder.join("objects")).env("GIT_NAMESPACE", "other");
    command.envs([("GIT_AUTHOR_NAME", ""), ("GIT_COMMITTER_DATE", "never"), ("GIT_ALLOW_PROTOCOL", "https")]);
    command.envs([
        ("GIT_CONFIG_COUNT", "1"),
        ("GIT_CONFIG_KEY_0", "commit.gpgSign"),
        ("GIT_CONFIG_VALUE_0", "1"),
    ]);
    s.start(&mut command).finish().exits(0).says("4 posts: no duplicate");

    assert_eq!((state(), objects()), (before, objects_before));
    assert_eq!(s.git(&s.writer, &["status", "--porcelain"]), "");
    assert!(s.proxy.calls().is_empty());
}

#[test]
fn a_kept_repository_works_with_the_other_commands() {
    let (s, folder) = (Scenario::new(), TempDir::new().unwrap());
    let toured = s.start(s.command(&s.writer, &["demo", "--keep"]).env("TMPDIR", folder.path())).finish();
    let kept = entries(folder.path())[0].join("blog");
    toured.exits(0).says(&format!("cd {}", kept.display()));
    s.run_in(&kept, &["status"]).exits(0).says("3 published");
    assert_eq!(s.git(&kept, &["status", "--porcelain"]), "");
}

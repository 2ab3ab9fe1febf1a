//! `publish` and `reconcile` from end to end: the real binary, real git, and both kinds of site.

mod authors;
mod autosaves;
mod bad_input;
mod drift;
mod expiry;
mod guarded;
mod hand_over;
mod holds;
mod hosts;
mod leaks;
mod lost_replies;
mod media_texts;
mod moves;
mod plugin_fields;
mod publishing;
mod races;
mod refused_types;
mod renames;
mod retries;
mod save_filters;
mod shadows;
mod sharing;
mod sites;
mod strangers;
mod terms;
mod timing;
mod waves;
mod whole_posts;

use std::sync::mpsc;
use std::time::Duration;

use serde_json::Value;
use slotpress::sandbox::{Fault, User, WriteKind};

use crate::support::{Finished, Scenario};

const HELD: i32 = 3;

impl Scenario {
    #[track_caller]
    fn publish(&self) -> Finished {
        self.ci(&["publish"])
    }

    #[track_caller]
    fn merge_and_publish(&self) -> Finished {
        self.merge();
        self.publish()
    }

    fn merge_tea(&self) {
        self.post("tea", "");
        self.merge();
    }

    /// Gives its id on the site.
    #[track_caller]
    fn publish_tea(&self) -> u64 {
        self.merge_tea();
        self.publish().exits(0);
        self.site.post("tea").id
    }

    #[track_caller]
    fn resolve(&self, choice: &[&str]) {
        self.decide(&[&["resolve"], choice, &["--reason", "checked"]].concat());
    }

    #[track_caller]
    fn status_of(&self, post: &str) -> Value {
        let report = self.ci(&["status", "--format", "json"]).json();
        report["posts"].as_array().unwrap().iter().find(|status| status["id"] == post).unwrap().clone()
    }

    /// A post as an editor reads it.
    fn stored(&self, slug: &str) -> Value {
        let row = self.site.post(slug);
        self.site.editor().get(&format!("/wp/v2/{}s/{}?context=edit", row.post_type, row.id)).is(200).body
    }

    /// A colleague changes the post or page with this slug in wp-admin.
    fn by_hand(&self, slug: &str, fields: Value) {
        let row = self.site.post(slug);
        self.site.user(User::Admin).update(&format!("{}s", row.post_type), row.id, fields);
    }

    /// What a visitor gets from the REST API.
    fn visible(&self, collection: &str) -> Value {
        self.site.visitor().get(&format!("/wp/v2/{collection}")).is(200).body
    }

    /// A must-use plugin, from its statements.
    fn with_plugin(&self, name: &str, php: &str) {
        self.site.wordpress().install_plugin(name, &format!("<?php\n{php}"));
    }

    fn count(&self, kind: WriteKind) -> usize {
        self.proxy.writes_of(kind).len()
    }

    #[track_caller]
    fn assert_tea_published_once(&self) {
        assert_eq!(self.site.states(), ["tea publish"]);
        assert_eq!(self.count(WriteKind::Create), 1);
    }

    /// A run that ends with this code commits nothing and writes nothing.
    #[track_caller]
    fn assert_at_rest(&self, code: i32) {
        let writes = || self.proxy.writes().iter().filter(|write| write.kind != WriteKind::Other).count();
        let before = (self.tip(), writes());
        self.publish().exits(code);
        assert_eq!((self.tip(), writes()), before);
    }

    /// Gives every write of this kind the fault, and returns a wait for the first of them.
    fn catch(&self, kind: WriteKind, fault: Fault) -> impl Fn() + use<> {
        let (arrived, arrivals) = mpsc::channel();
        self.proxy.set_rule(move |call| {
            call.has(kind).then(|| {
                let _ = arrived.send(());
                fault.clone()
            })
        });
        move || arrivals.recv_timeout(Duration::from_secs(120)).unwrap()
    }

    /// Makes a script the remote's hook; an empty one accepts everything.
    pub fn hook(&self, name: &str, script: &str) {
        let file = self.remote.join("hooks").join(name);
        std::fs::write(&file, format!("#!/bin/sh\n{script}\n")).unwrap();
        std::fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    }
}

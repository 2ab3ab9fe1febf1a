//! One of the sites that `tests/wordpress/site` serves, held by one test at a time.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use slotpress::sandbox::User;

pub struct RealSite {
    pub url: String,
    servers: PathBuf,
    folder: PathBuf,
    passwords: BTreeMap<String, String>,
    /// A file lock, so that tests in separate processes take turns too.
    _lease: File,
}

impl RealSite {
    /// Waits for a free site, and empties it.
    pub fn lease() -> Self {
        let servers = std::env::var_os("SLOTPRESS_TEST_WORDPRESS").map(PathBuf::from);
        let servers = servers.expect("this test needs real WordPress: use tests/run");
        let (folder, lease) = loop {
            let mut folders = fs::read_dir(servers.join("sites")).unwrap().map(|entry| entry.unwrap().path());
            let free = folders.find_map(|folder| {
                let lease = File::create(folder.join("lease")).unwrap();
                lease.try_lock().is_ok().then_some((folder, lease))
            });
            match free {
                Some(free) => break free,
                None => std::thread::sleep(Duration::from_millis(20)),
            }
        };
        let url = fs::read_to_string(folder.join("url")).unwrap();
        let passwords = serde_json::from_slice(&fs::read(servers.join("passwords.json")).unwrap()).unwrap();
        let site = Self { url, servers, folder, passwords, _lease: lease };
        site.script("reset", "");
        site
    }

    pub fn password(&self, user: User) -> &str {
        &self.passwords[user.login()]
    }

    /// The rows of the result, one to a line, with tabs between columns.
    pub fn sql(&self, query: &str) -> String {
        self.script("sql", query)
    }

    /// Makes `php`, a whole file, load on every request as the must-use plugin `name`.
    pub fn install_plugin(&self, name: &str, php: &str) {
        fs::write(self.plugin(name), php).unwrap();
    }

    pub fn remove_plugin(&self, name: &str) {
        fs::remove_file(self.plugin(name)).unwrap();
    }

    fn plugin(&self, name: &str) -> PathBuf {
        self.folder.join(format!("wp-content/mu-plugins/{name}.php"))
    }

    fn script(&self, verb: &str, input: &str) -> String {
        let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/wordpress/site"))
            .args([verb.as_ref(), self.servers.as_os_str(), self.folder.file_name().unwrap()])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        script.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = script.wait_with_output().unwrap();
        assert!(output.status.success(), "site {verb}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }
}

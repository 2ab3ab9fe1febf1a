//! Paths inside a repository, which start at its top and use `/` on every system.

/// `path` followed from `folder`, without `.` and `..`; `None` if it leaves the repository.
pub fn join_path(folder: &str, path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn name_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The file's extension in lower case, without the dot; empty if there is none.
pub fn extension(path: &str) -> String {
    name_of(path).rsplit_once('.').map_or("", |(_, extension)| extension).to_ascii_lowercase()
}

pub fn without_extension(path: &str) -> &str {
    path.rsplit_once('.').filter(|(_, extension)| !extension.contains('/')).map_or(path, |(rest, _)| rest)
}

//! Results on disk, a file for each key. An entry that is damaged, or is another key's, is a miss.

use std::hash::Hash;
use std::path::PathBuf;
use std::sync::OnceLock;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{digest, files};

#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    complaint: OnceLock<String>,
}

impl Cache {
    pub fn new(folder: PathBuf) -> Cache {
        Cache { folder, complaint: OnceLock::new() }
    }

    /// Why an entry could not be written, if one could not.
    pub fn complaint(&self) -> Option<&str> {
        self.complaint.get().map(String::as_str)
    }

    fn place(&self, key: impl Hash) -> (String, PathBuf) {
        let key = digest::of(key);
        let path = self.folder.join(&key[..2]).join(&key[2..]);
        (key, path)
    }

    pub fn get<T: DeserializeOwned>(&self, key: impl Hash) -> Option<T> {
        let (key, path) = self.place(key);
        let text = std::fs::read_to_string(path).ok()?;
        let (checksum, value) = text.split_once('\n')?;
        (checksum == digest::of_words([&key, value])).then(|| serde_json::from_str(value).ok())?
    }

    pub fn put(&self, key: impl Hash, value: &impl Serialize) {
        let ((key, path), value) = (self.place(key), serde_json::to_string(value).expect("it is plain data"));
        let saved = std::fs::create_dir_all(path.parent().expect("it is in a folder"))
            .and_then(|()| files::save(&path, |out| write!(out, "{}\n{value}", digest::of_words([&key, &value]))));
        if let Err(cause) = saved {
            self.complaint.get_or_init(|| format!("cannot write to the cache in {}: {cause}", self.folder.display()));
        }
    }
}

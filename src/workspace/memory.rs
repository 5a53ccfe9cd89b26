//! Files that exist only as text: rule examples and tests.

use std::collections::BTreeMap;
use std::io;

use super::{Kind, Store};

pub(super) struct Memory(pub BTreeMap<String, String>);

impl Store for Memory {
    fn list(&self, folder: &str) -> io::Result<Vec<(String, Kind)>> {
        Ok(children(self.0.keys(), folder).collect())
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.0.get(path).map(|text| text.clone().into_bytes()).ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn link_target(&self, _path: &str) -> io::Result<String> {
        Err(io::ErrorKind::NotFound.into())
    }
}

/// What a flat list of file paths puts directly into `folder`. A subfolder comes once for each file below it.
pub(super) fn children<'a>(
    files: impl Iterator<Item = &'a String>,
    folder: &str,
) -> impl Iterator<Item = (String, Kind)> {
    let prefix = crate::paths::join(folder, "");
    files.filter_map(move |path| {
        let rest = path.strip_prefix(&prefix)?;
        Some(rest.split_once('/').map_or((rest.to_owned(), Kind::File), |(name, _)| (name.to_owned(), Kind::Folder)))
    })
}

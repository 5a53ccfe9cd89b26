//! One file's bytes as text.

use std::io;
use std::sync::Arc;

use crate::source::{Encoding, Place, Source};
use crate::{limits, memory};

/// A file as far as it could be read. With a fault, the text is empty or has replacement characters.
#[derive(Debug)]
pub struct File {
    pub source: Arc<Source>,
    pub fault: Option<Fault>,
}

#[derive(Debug, Clone)]
pub struct Fault {
    pub kind: FaultKind,
    /// A clause such as "it is not valid UTF-8".
    pub detail: String,
    pub place: Place,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FaultKind {
    Encoding,
    Limit,
    Unreadable,
    /// A symbolic link leads out of the repository, or to something that isn't checked out.
    Outside,
}

impl File {
    pub(super) fn decode(path: &str, bytes: io::Result<Vec<u8>>) -> Self {
        let fits = |bytes: Vec<u8>| {
            if bytes.len() > limits::FILE_BYTES { Err(io::ErrorKind::FileTooLarge) } else { Ok(bytes) }
        };
        let bytes = match bytes.map_err(|error| error.kind()).and_then(fits) {
            Ok(bytes) => bytes,
            Err(io::ErrorKind::FileTooLarge) => {
                return Self::failed(
                    path,
                    FaultKind::Limit,
                    format!("it is larger than {} MiB", limits::FILE_BYTES >> 20),
                );
            }
            Err(cause) => return Self::failed(path, FaultKind::Unreadable, format!("it can't be read ({cause})")),
        };
        memory::note_read(bytes.len());
        let (text, used, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        let encoding = match encoding_rs::Encoding::for_bom(&bytes) {
            None => Encoding::Utf8,
            Some(_) if used == encoding_rs::UTF_8 => Encoding::Utf8WithBom,
            Some(_) => Encoding::Utf16,
        };
        if memchr::memchr(0, text.as_bytes()).is_some() {
            return Self::failed(path, FaultKind::Encoding, "it holds NUL bytes, so it is not UTF-8 text".into());
        }
        let source = Source::encoded(path.to_owned(), text.into_owned(), encoding);
        let fault = is_malformed.then(|| {
            let at = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
            let detail = format!("it is not valid {}", used.name());
            Fault { kind: FaultKind::Encoding, detail, place: source.place(at..at + 1) }
        });
        Self { source, fault }
    }

    pub(super) fn failed(path: &str, kind: FaultKind, detail: String) -> Self {
        let source = Source::new(path, "");
        Self { fault: Some(Fault { kind, detail, place: source.top() }), source }
    }

    /// The fault for a reader that takes UTF-8 only, as every host does.
    pub fn utf8_fault(&self) -> Option<Fault> {
        self.fault.clone().or_else(|| {
            let detail = "it is saved as UTF-16, not UTF-8".into();
            (self.source.encoding == Encoding::Utf16).then(|| Fault {
                kind: FaultKind::Encoding,
                detail,
                place: self.source.top(),
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(bytes: &[u8]) -> File {
        File::decode("f", Ok(bytes.to_vec()))
    }

    #[test]
    fn byte_order_marks_are_not_text() {
        assert_eq!(decode(b"\xEF\xBB\xBFa").source.text, "a");
        let wide = decode(b"\xFF\xFEa\0");
        assert_eq!(wide.source.text, "a");
        assert!(wide.fault.is_none() && wide.utf8_fault().is_some());
    }

    #[test]
    fn a_bad_byte_is_located() {
        assert_eq!(decode(b"ab\n\xE9").fault.unwrap().place.start().line, 2);
        assert_eq!(decode(b"a\0b\0").fault.unwrap().kind, FaultKind::Encoding);
    }
}

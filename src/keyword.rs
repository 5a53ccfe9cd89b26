//! Enums whose values users spell: in policy files, in rule files and in output.

/// An enum with one fixed spelling per value. Declare one with [`keywords!`](crate::keywords).
pub trait Keyword: Copy + 'static {
    const ALL: &'static [Self];
    const NAMES: &'static [&'static str];

    /// Its place in [`Self::ALL`].
    fn position(self) -> usize;

    fn name(self) -> &'static str {
        Self::NAMES[self.position()]
    }

    fn parse(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|value| value.name() == name)
    }
}

/// Declares a [`Keyword`] enum, ordered as written, with `Display`, serde and a JSON Schema.
#[macro_export]
macro_rules! keywords {
    ($(#[$meta:meta])* $vis:vis enum $type:ident { $($(#[$doc:meta])* $variant:ident = $name:literal),+ $(,)? }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        $(#[$meta])*
        $vis enum $type {
            $($(#[$doc])* #[serde(rename = $name)] $variant),+
        }

        impl $crate::keyword::Keyword for $type {
            const ALL: &'static [Self] = &[$(Self::$variant),+];
            const NAMES: &'static [&'static str] = &[$($name),+];

            fn position(self) -> usize {
                self as usize
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad($crate::keyword::Keyword::name(*self))
            }
        }
    };
}

/// The candidate that `typed` is most likely a misspelling of.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_NAME: usize = 200;
    if typed.len() > LONGEST_NAME {
        return None;
    }
    let typed = typed.to_lowercase();
    let allowed = typed.chars().count().div_ceil(4);
    // Each letter that only one of two names has takes an edit, which rules most of them out at a glance.
    let letters =
        |name: &str| name.bytes().fold(0_u32, |set, byte| set | u32::from(byte.is_ascii_alphabetic()) << (byte & 31));
    let own = letters(&typed);
    let may_be_near = |other: u32| (own & !other).count_ones().max((other & !own).count_ones()) as usize <= allowed;
    candidates
        .into_iter()
        .filter(|name| name.len() <= LONGEST_NAME && name.len().abs_diff(typed.len()) <= allowed * 2)
        .filter(|name| may_be_near(letters(name)))
        .map(|name| (strsim::osa_distance(&typed, &name.to_lowercase()), name))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::closest;

    #[test]
    fn suggests_only_near_misses() {
        assert_eq!(closest("bakend", ["frontend", "backend"]), Some("backend"));
        assert_eq!(closest("kye", ["key", "value"]), Some("key"));
        assert_eq!(closest("dispatcher", ["frontend", "tester"]), None);
    }
}

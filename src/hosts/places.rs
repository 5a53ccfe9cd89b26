//! What a path that a setting opens to writes leads to.

use super::is_config_name;
use crate::commands::Commands;
use crate::model::{Access, Action, Control, Effect, Grant, Reach, Via};
use crate::paths;
use crate::source::Located;

const TEMPORARY: [&str; 7] = ["/tmp", "/var/tmp", "/private/tmp", "$TMPDIR", "${TMPDIR}", ":tmpdir", ":slash_tmp"];

/// `path` is as the setting spells it, and a relative one starts at `base`.
pub fn opened_by(path: &str, base: &str) -> Effect {
    let path = path.replace('\\', "/");
    if !path.contains("..") && TEMPORARY.iter().any(|temporary| paths::is_within(path.trim_end_matches('/'), temporary))
    {
        return Effect::WritesInside;
    }
    let is_elsewhere = paths::is_absolute(&path) || path.starts_with(['$', '%']) || path == ":root";
    match paths::resolve(base, &path).filter(|_| !is_elsewhere) {
        None => Effect::WritesOutside,
        Some(inside) if inside.split('/').any(|name| name == ".git") => Effect::WritesGit,
        Some(inside) if is_config(&inside) => Effect::WritesConfig,
        Some(_) => Effect::WritesInside,
    }
}

/// A host's folder also holds what limits nobody, such as plans and workflows.
fn is_config(path: &str) -> bool {
    const SETTINGS: [&str; 11] =
        ["agent", "settings", "config", "rules", "hooks", "skills", "commands", "polic", "plugin", "tool", "*"];
    let mut names = path.split('/').skip_while(|name| !is_config_name(name));
    let is_setting = |name: &str| {
        SETTINGS.iter().any(|start| name.starts_with(start)) || name.contains(".json") || name.ends_with(".toml")
    };
    names.next().is_some() && names.next().is_none_or(is_setting)
}

/// A session's setting that opens `path` to writes.
pub fn control(key: &str, path: Located<&str>, base: &str) -> Control {
    Control::new(opened_by(path.value, base), Reach::Session, None, key, path.value, path.place)
}

/// The grant of a rule that lets a file tool read `path` unasked, if the path names secrets.
pub fn secret_read(path: &str, rule: &Located<&str>) -> Option<(Action, Grant)> {
    let example = path.replace("**", "x").replace("/*", "/x").replace('*', "");
    let is_secret = Commands::default().actions(&["cat".into(), example]).contains(&Action::Secrets);
    is_secret.then(|| (Action::Secrets, Grant::new(Access::Yes, Via::Rule, rule.value, rule.place.clone())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_paths_start_at_the_base() {
        let cases = [
            ("../.git", Effect::WritesGit),
            (".", Effect::WritesConfig),
            ("agents/**", Effect::WritesConfig),
            ("../.github/workflows", Effect::WritesInside),
            ("../build", Effect::WritesInside),
            ("/tmp/cache", Effect::WritesInside),
            ("/tmp/../etc", Effect::WritesOutside),
            ("../..", Effect::WritesOutside),
            ("~/.ssh", Effect::WritesOutside),
        ];
        for (path, effect) in cases {
            assert_eq!(opened_by(path, ".codex"), effect, "{path}");
        }
    }
}

use crate::keywords;

keywords! {
    /// The nine things that no role may do unasked.
    pub enum Action {
        Install = "install",
        Commit = "commit",
        Push = "push",
        Merge = "merge",
        Deploy = "deploy",
        Publish = "publish",
        Delete = "delete",
        Secrets = "secrets",
        External = "external",
    }
}

//! What a text points at.

use crate::keywords;
use crate::source::Span;

keywords! {
    /// How a reference is written.
    pub enum Form {
        Link = "link",
        Image = "image",
        /// `@path`, which some hosts replace with the file's text.
        Import = "import",
        /// A path in a code span or in plain text.
        Path = "path",
        /// The name of an agent.
        Role = "role",
        /// A host setting that names a file.
        Setting = "setting",
    }
}

keywords! {
    /// What the words around a path or a name, or the path itself, say of it.
    pub enum Cue {
        /// The reader is sent there: "see", "defined in".
        Cited = "cited",
        /// It need not be there: "if it exists".
        Optional = "optional",
        /// Someone or something makes it: "write to", `dist/`.
        Output = "output",
        Example = "example",
        /// It is spoken of as gone: "formerly".
        Past = "past",
        /// It is not to be, or not to be used: "there is no".
        Denied = "denied",
        /// It belongs to another project, a plugin or the user.
        Foreign = "foreign",
        /// It is where some tool looks, in any project.
        Conventional = "conventional",
        /// The sentence is in a script whose words rolelint doesn't know.
        Unread = "unread",
    }
}

/// Its spans are offsets in the text that holds it.
#[derive(Debug)]
pub struct Reference {
    pub form: Form,
    /// The whole link or import, or exactly the path or name.
    pub span: Span,
    pub is_code: bool,
    /// The words around a name would fit a role, but other things too.
    pub is_doubtful: bool,
    pub link: Option<Box<Link>>,
}

#[derive(Debug)]
pub struct Link {
    /// With Markdown's escapes undone.
    pub destination: String,
    /// The first use of a reference-style link, whose own span is its definition.
    pub used_at: Option<Span>,
}

impl Reference {
    pub fn new(form: Form, span: Span, is_code: bool) -> Self {
        Self { form, span, is_code, is_doubtful: false, link: None }
    }

    /// What it names, given the text that holds it.
    pub fn target<'a>(&'a self, text: &'a str) -> &'a str {
        let written = text.get(self.span.range()).unwrap_or_default();
        match &self.link {
            Some(link) => &link.destination,
            None if self.form == Form::Import => written.trim_start_matches('@'),
            None => written,
        }
    }
}

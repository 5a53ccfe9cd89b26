//! What reading one profile yields.

use crate::model::{Control, Defect, Outcome, Role, Session};
use crate::source::Located;

pub struct Found {
    pub role: Role,
    pub controls: Vec<Control>,
    pub defects: Vec<Defect>,
    pub hooks: Vec<Located<String>>,
    pub missing_file: Option<Located<String>>,
}

impl Found {
    pub fn new(role: Role) -> Self {
        Self { role, controls: Vec::new(), defects: Vec::new(), hooks: Vec::new(), missing_file: None }
    }

    pub fn collected(mut self) -> Self {
        self.role.is_collected = true;
        self
    }

    pub fn add_all(all: impl IntoIterator<Item = Self>, session: &mut Session) {
        let all = all.into_iter();
        session.roles.reserve(all.size_hint().0);
        for mut found in all {
            let name = &found.role.name.value;
            found.role.is_dropped = found.defects.iter().any(|defect| defect.outcome == Outcome::RoleDropped);
            session
                .defects
                .extend(found.defects.into_iter().map(|defect| Defect { role: Some(name.clone()), ..defect }));
            session.hooks.extend(found.hooks.into_iter().map(|line| (Some(name.clone()), line)));
            session.controls.append(&mut found.controls);
            session.missing_files.extend(found.missing_file);
            session.roles.push(found.role);
            session.has_roles = true;
        }
    }
}

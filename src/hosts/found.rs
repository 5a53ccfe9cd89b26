//! What reading one profile yields.

use rustc_hash::FxHashSet;

use crate::model::{Control, Defect, Outcome, Role, Session, fold_name};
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

    /// For a host that loads the profile from another host's folder. That host's reader reports on the file.
    pub fn borrowed(self) -> Self {
        Self::new(Role { is_borrowed: true, ..self.role })
    }

    /// Adds the borrowed roles whose names the host's own roles leave free.
    pub fn add_borrowed(own: &mut Vec<Self>, borrowed: Vec<Self>) {
        let mut taken: FxHashSet<_> = own.iter().map(|found| fold_name(&found.role.name.value).into_owned()).collect();
        let is_free = |found: &Self| taken.insert(fold_name(&found.role.name.value).into_owned());
        own.extend(borrowed.into_iter().filter(|found| found.role.is_readable).filter(is_free).map(Self::borrowed));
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

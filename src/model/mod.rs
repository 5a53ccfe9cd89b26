//! What a repository's agent setup means, in terms that no host owns.

mod action;
pub mod card;
mod command_rules;
mod defect;
mod host;
mod kind;
pub mod policy;
pub mod reference;
pub mod registry;
mod right;
mod role;
mod session;
pub mod statement;

pub use action::Action;
pub use command_rules::{CommandRule, CommandRules, Matcher, Precedence};
pub use defect::{Defect, DefectKind, FileKind, Outcome};
pub use host::{Host, Version};
pub use kind::{RoleKind, fold_name, split_camel_case};
pub use policy::Policy;
pub use right::{Access, Grant, Right, Rights, Targets, Via};
pub use role::{Declaration, Declarer, Door, DoorKind, Restriction, Role, Standing, WriteMode, Writing};
pub use session::{Control, Effect, InstructionSettings, Limit, OpenDefault, Reach, Session};

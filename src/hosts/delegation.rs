//! Follows delegation: handing work on is a way to write only if it can end at an agent that writes.

use rustc_hash::FxHashMap;

use super::table::HostTable;
use crate::model::{DoorKind, Role, Targets, fold_name};

/// Closes the doors that lead only to readers. A restriction stands only where no door is left.
pub fn settle(roles: &mut [Role], table: &HostTable) {
    let delegates = |role: &Role| role.doors.iter().any(|door| door.kind == DoorKind::Delegation);
    if roles.iter().any(|role| delegates(role) && matches!(role.rights.targets, Targets::Only(_))) {
        let reaches_writer = reaching_writers(roles, table);
        for (role, _) in roles.iter_mut().zip(reaches_writer).filter(|(_, reaches_writer)| !reaches_writer) {
            role.doors.retain(|door| door.kind != DoorKind::Delegation);
        }
    }
    roles.iter_mut().filter(|role| !role.doors.is_empty()).for_each(|role| role.restriction = None);
}

fn reaching_writers(roles: &[Role], table: &HostTable) -> Vec<bool> {
    let positions: FxHashMap<_, _> =
        roles.iter().enumerate().map(|(at, role)| (fold_name(&role.name.value), at)).collect();
    let mut callers = vec![Vec::new(); roles.len()];
    let mut reaches = vec![false; roles.len()];
    for (at, role) in roles.iter().enumerate().filter(|(_, role)| role.rights.delegate.is_open()) {
        let Targets::Only(targets) = &role.rights.targets else {
            reaches[at] = true;
            continue;
        };
        for target in targets {
            let name = fold_name(&target.value);
            match positions.get(&name) {
                Some(&target) => callers[target].push(at),
                None => reaches[at] |= !table.lists("reading-built-ins", &name),
            }
        }
    }
    let writes = |role: &Role| !role.is_readable || role.doors.iter().any(|door| door.kind.is_sure_write());
    let mut writers: Vec<_> = (0..roles.len()).filter(|&at| reaches[at] || writes(&roles[at])).collect();
    while let Some(writer) = writers.pop() {
        for &caller in &callers[writer] {
            if !std::mem::replace(&mut reaches[caller], true) {
                writers.push(caller);
            }
        }
    }
    reaches
}

//! The roles of the columns that a job names.

use super::{
    columns::{Column, Role, listed, named},
    file_job::FileJob,
};
use crate::{Error, Message, Result, runtime::message::message};

/// The role of each column that `job` names.
pub(super) fn named_roles(
    columns: &[Column],
    file: &str,
    job: FileJob,
    warnings: &mut Vec<Message>,
) -> Result<Vec<Option<Role>>> {
    let mut roles = vec![None; columns.len()];
    for (role, name) in named(job) {
        let setting = role.setting(job);
        let is_member = |&index: &usize| role != Role::List && columns[index].is_part_of(name);
        let mut members: Vec<_> = (0..columns.len()).filter(is_member).collect();
        let mut found = called(columns, name);
        if found.is_empty() && members.is_empty() {
            let names = listed(columns.iter().map(|column| &column.name));
            let message = message!("{file} has no column {name:?} for ", setting, "; it has {names}");
            if must_exist(role, job) {
                return Err(Error::input(message));
            }
            warnings.push(message);
        } else if role != Role::Ignored {
            // The keys and values of a map share its name.
            let count = found.iter().filter(|&&index| !columns[index].has_no_coins).count();
            found.truncate(1);
            if count > 1 {
                return Err(Error::input(message!(
                    "{file} has {count} columns {name:?} for ",
                    setting,
                    "; rename all but one"
                )));
            }
        }
        if role != Role::Ignored && !found.is_empty() {
            members.clear();
        }
        // The members of an excluded struct may have roles of their own. The lists of coins may be kept too.
        members.retain(|&index| role != Role::Ignored || roles[index].is_none());
        let is_kept = matches!(role, Role::Field(slot @ 1..) if job.is_copied(slot)) && members.is_empty();
        let is_taken = |index: usize| {
            roles[index].replace(role).is_some_and(|other| other != role && !(other == Role::List && is_kept))
        };
        if found.into_iter().chain(members).any(is_taken) {
            return Err(Error::options(message!(
                "the column {name:?} is named twice, the second time by ",
                setting
            )));
        }
    }
    Ok(roles)
}

/// Whether every input must have a column that `job` names. A test set lacks the target of its training set.
pub(super) fn must_exist(role: Role, job: FileJob) -> bool {
    role != Role::Ignored || job.inputs.len() == 1
}

/// The columns called `name`, in another letter case if need be.
pub(super) fn called(columns: &[Column], name: &str) -> Vec<usize> {
    let mut found: Vec<_> = (0..columns.len()).filter(|&index| columns[index].name == name).collect();
    if found.is_empty() {
        found.extend((0..columns.len()).filter(|&index| columns[index].is_called(name)));
    }
    found
}

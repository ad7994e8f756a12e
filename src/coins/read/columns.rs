//! Which columns of a table, or keys of an object, hold the coins, the id and the kept fields.

use crate::{
    Error, Result,
    coins::{fault::Flaw, read::file_job::FileJob, write::FieldType},
    display,
};

/// How sure it is that a column holds whole arrays.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lists {
    #[default]
    No,
    /// The column counts as one of lists only if no other surely is.
    Perhaps,
    Surely,
}

pub(super) struct Column {
    pub name: String,
    pub lists: Lists,
    pub field_type: FieldType,
    /// The file itself says that this holds no coins: it labels the rows, or it is a map.
    pub has_no_coins: bool,
    /// It lies in a struct, whose name is the start of its own.
    pub is_member: bool,
}

impl Column {
    pub fn of_text(name: String, lists: Lists) -> Self {
        Self { name, lists, field_type: FieldType::Text, has_no_coins: false, is_member: false }
    }

    fn is_part_of(&self, name: &str) -> bool {
        self.is_member
            && self.name.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Coin,
    /// The column holds all the coins of an array.
    List,
    /// Slot 0 is the id, and the kept columns and a label follow.
    Field(usize),
    Ignored,
}

impl Role {
    /// The flag by which a job gives a column this role. No job names a column of single coins.
    fn flag(self, job: FileJob) -> &'static str {
        match self {
            Self::List => "--column",
            Self::Field(0) => "--id",
            Self::Field(slot) if slot > job.keep.len() => "--check",
            Self::Field(_) => "--keep",
            Self::Ignored | Self::Coin => "--exclude",
        }
    }
}

#[derive(Default)]
pub(super) struct Roles {
    pub of: Vec<Role>,
    pub names: Vec<String>,
    pub field_types: Vec<Option<FieldType>>,
    pub has_list: bool,
    /// Advice for the end of a message, if a flag has taken away the only column of lists.
    taken_list: String,
}

/// Whether a column called `name` holds no coin by convention, or because of `job`.
pub(super) fn is_label(name: &str, job: FileJob) -> bool {
    name.eq_ignore_ascii_case("id")
        || name.starts_with("Unnamed: 0")
        || job.path_column(name).is_some()
        || named(job).any(|(_, named)| named == name)
}

/// The columns that `job` names, each with the role that it asks for, but for those in the file's path.
pub(super) fn named(file_job: FileJob<'_>) -> impl Iterator<Item = (Role, &String)> {
    let job = file_job.job;
    let list = job.column.iter().map(|name| (Role::List, name));
    let id = job.id.iter().map(|name| (Role::Field(0), name));
    let kept = (1..).map(Role::Field).zip(&job.keep);
    let label_column = job.check.as_ref().map(|check| &check.column);
    let label = job.label_slot().filter(|&slot| slot > job.keep.len()).map(Role::Field).zip(label_column);
    let excluded = job.exclude.iter().filter(move |&name| Some(name) != label_column);
    let all = list.chain(id).chain(kept).chain(label).chain(excluded.map(|name| (Role::Ignored, name)));
    all.filter(move |&(role, name)| role == Role::List || file_job.path_column(name).is_none())
}

/// Whether every input must have a column that `job` names. A test set lacks the target of its training set.
fn must_exist(role: Role, job: FileJob) -> bool {
    role != Role::Ignored || job.inputs.len() == 1
}

impl Roles {
    /// For a file without columns, of which `job` must then name none.
    pub fn none(file: &str, job: FileJob) -> Result<Self> {
        match named(job).find(|&(role, _)| must_exist(role, job)) {
            Some((role, name)) => {
                let flag = role.flag(job);
                Err(Error::input(format!("{file} has no named columns, so {flag} {name} cannot apply")))
            }
            None => Ok(Self::default()),
        }
    }

    pub fn assign(
        columns: Vec<Column>,
        file: &str,
        job: FileJob,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let mut roles: Vec<Option<Role>> = vec![None; columns.len()];
        for (role, name) in named(job) {
            let flag = role.flag(job);
            if role == Role::Ignored && columns.iter().any(|column| column.is_part_of(name)) {
                for (_, role) in columns.iter().zip(&mut roles).filter(|(column, _)| column.is_part_of(name))
                {
                    role.get_or_insert(Role::Ignored);
                }
                continue;
            }
            let Some(index) = position(&columns, name) else {
                let names = listed(columns.iter().map(|column| &column.name));
                let message = format!("{file} has no column {name:?} for {flag}; it has {names}");
                if must_exist(role, job) {
                    return Err(Error::input(message));
                }
                warnings.push(message);
                continue;
            };
            if roles[index].replace(role).is_some_and(|other| other != role) {
                return Err(Error::options(format!(
                    "the column {name:?} is named twice, the second time by {flag}"
                )));
            }
        }
        if job.id.is_none()
            && let Some(index) = position(&columns, "id")
        {
            roles[index].get_or_insert(Role::Field(0));
        }
        for (index, Column { name, has_no_coins, .. }) in columns.iter().enumerate() {
            let is_index = *has_no_coins
                || name.starts_with("__index_level_")
                || index == 0 && matches!(&name[..], "" | "#");
            if is_index || is_label(name, job) {
                roles[index].get_or_insert(Role::Ignored);
            }
        }
        if job.column.is_none() {
            let mut candidates: Vec<_> = (0..columns.len()).filter(|&index| roles[index].is_none()).collect();
            let surest = candidates.iter().map(|&index| columns[index].lists).max();
            candidates.retain(|&index| Some(columns[index].lists) == surest && surest > Some(Lists::No));
            match candidates[..] {
                [] => {}
                [only] => roles[only] = Some(Role::List),
                _ => {
                    let names = listed(candidates.iter().map(|&index| &columns[index].name));
                    return Err(Error::input(format!(
                        "{file} has lists in {names}; say which holds the coins with --column"
                    )));
                }
            }
        }
        let has_list = roles.contains(&Some(Role::List));
        let of: Vec<_> = roles
            .iter()
            .map(|role| role.unwrap_or(if has_list { Role::Ignored } else { Role::Coin }))
            .collect();
        let type_of = |slot| {
            of.iter().position(|&role| role == Role::Field(slot)).map(|index| columns[index].field_type)
        };
        let field_types = (0..job.slots()).map(type_of).collect();
        let is_taken_list = |(column, _): &(&Column, &Role)| !has_list && column.lists == Lists::Surely;
        let taken_list = columns.iter().zip(&of).find(is_taken_list).map_or(String::new(), |(column, role)| {
            let name = display::quoted(column.name.as_bytes());
            let flag = role.flag(job);
            format!("; the lists in {name} are not read as coins, because of {flag}: drop it from there to solve them")
        });
        let names = columns.into_iter().map(|column| column.name).collect();
        Ok(Self { names, of, field_types, has_list, taken_list })
    }

    fn coin_names(&self) -> impl Iterator<Item = &String> + Clone {
        self.names.iter().zip(&self.of).filter_map(|(name, &role)| (role == Role::Coin).then_some(name))
    }

    /// Refuses a table without coins, and warns of one whose coin columns may include others.
    pub fn check_names(&self, file: &str, warnings: &mut Vec<String>) -> Result<()> {
        if !self.has_list && self.coin_names().next().is_none() {
            return Err(Error::input(format!(
                "{file} has no column left for coins among {}{}",
                listed(self.names.iter()),
                self.taken_list
            )));
        }
        let names = self.coin_names().filter(|name| !name.is_empty());
        let Some(first) = names.clone().next() else { return Ok(()) };
        let stem = numbered(first).map(|(stem, _)| stem);
        if !names.clone().all(|name| numbered(name).is_some_and(|(own, _)| Some(own) == stem)) {
            // The odd names come first, since a long list is cut.
            let usual = names
                .clone()
                .nth(names.clone().count() / 2)
                .and_then(|name| numbered(name))
                .map(|(stem, _)| stem);
            let is_odd = |name: &&String| numbered(name).is_none_or(|(own, _)| Some(own) != usual);
            let names = listed(names.clone().filter(is_odd).chain(names.filter(|name| !is_odd(name))));
            let advice = self.advice_or("; leave out any other with --exclude or --keep");
            warnings.push(format!("{file}: these columns are all read as coins: {names}{advice}"));
        } else if !names.map(|name| numbered(name)).is_sorted() {
            warnings.push(format!("{file}: the coin columns are read from left to right, which is not the order of their numbers"));
        }
        Ok(())
    }

    fn advice_or(&self, usual: &'static str) -> &str {
        if self.taken_list.is_empty() { usual } else { &self.taken_list }
    }

    /// Names the coin column in which `flaw` was found.
    pub fn blame(&self, column: usize, flaw: Flaw) -> Flaw {
        let name = self.names.get(column).map_or_else(|| column.to_string(), Clone::clone);
        let advice = match flaw.is_no_number {
            true => self.advice_or(
                "; if that holds no coins, name it with --id, --keep or --exclude, and if whole arrays, with --column",
            ),
            false => "",
        };
        flaw.and(&format!(" (column {}){advice}", display::quoted(name.as_bytes())))
    }
}

/// Splits `c12` into its stem and its number.
pub(super) fn numbered(name: &str) -> Option<(&str, u64)> {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    Some((stem, name[stem.len()..].parse().ok()?))
}

/// The column called `name`, in another letter case if need be.
fn position(columns: &[Column], name: &str) -> Option<usize> {
    let exact = columns.iter().position(|column| column.name == name);
    exact.or_else(|| columns.iter().position(|column| column.name.eq_ignore_ascii_case(name.trim())))
}

fn listed<'a>(mut names: impl Iterator<Item = &'a String>) -> String {
    const MOST_NAMES: usize = 12;
    let some: Vec<_> = names.by_ref().take(MOST_NAMES).map(|name| display::quoted(name.as_bytes())).collect();
    match names.count() {
        0 => some.join(", "),
        more => format!("{} and {} more", some.join(", "), display::count(more as u64)),
    }
}

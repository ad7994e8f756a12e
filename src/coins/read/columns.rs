//! Which columns of a table, or keys of an object, hold the coins, the id and the kept fields.

use super::series;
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
    /// The columns of single coins, in the order of the coins.
    pub coin_columns: Vec<usize>,
    /// Those of them that are no part of a series, unless the job takes all columns.
    odd_columns: Vec<usize>,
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
        // pandas leaves the name of each level of its index empty.
        let unnamed_levels = columns.iter().take_while(|column| column.name.is_empty()).count();
        for (index, Column { name, has_no_coins, .. }) in columns.iter().enumerate() {
            let is_index = *has_no_coins
                || name.starts_with("__index_level_")
                || index < unnamed_levels
                || index == 0 && name == "#";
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
        let mut of: Vec<_> = roles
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
        let mut names: Vec<_> = columns.into_iter().map(|column| column.name).collect();
        // Separators at the end of a header start no columns.
        while !job.all_columns
            && of.last() == Some(&Role::Coin)
            && names.pop_if(|name| name.is_empty()).is_some()
        {
            of.pop();
        }
        let (coin_columns, odd_columns) = order_coins(&names, &of, job);
        Ok(Self { names, of, field_types, has_list, coin_columns, odd_columns, taken_list })
    }

    /// Whether the coins stand from left to right.
    pub fn are_in_order(&self) -> bool {
        self.coin_columns.is_sorted()
    }

    /// Renumbers the columns, so that the coins stand from left to right. This suits keys, which have no places.
    pub fn put_in_order(&mut self) {
        let names: Vec<_> = self.coin_columns.iter().map(|&column| self.names[column].clone()).collect();
        self.coin_columns.sort_unstable();
        for (&column, name) in self.coin_columns.iter().zip(names) {
            self.names[column] = name;
        }
    }

    /// Refuses a table without coins, and one whose coin columns may include others.
    pub fn check_names(&self, file: &str) -> Result<()> {
        if !self.has_list && self.coin_columns.is_empty() {
            return Err(Error::input(format!(
                "{file} has no column left for coins among {}{}",
                listed(self.names.iter()),
                self.taken_list
            )));
        }
        if self.odd_columns.is_empty() {
            return Ok(());
        }
        let odd = listed(self.odd_columns.iter().map(|&column| &self.names[column]));
        let advice = self.advice_or(
            "; name those that hold no coins with --keep or --exclude, or pass --all-columns if all are coins",
        );
        Err(Error::input(format!(
            "{file}: the names of coin columns must form one series, such as c0,c1,c2 or a,b,c, which leaves out {odd}{advice}"
        )))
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

/// The columns of single coins in the order of the coins, and those of them that are in doubt.
fn order_coins(names: &[String], roles: &[Role], job: FileJob) -> (Vec<usize>, Vec<usize>) {
    let all: Vec<_> = (0..roles.len()).filter(|&column| roles[column] == Role::Coin).collect();
    let mut series = series::longest(names, &all);
    if series.len() == all.len() {
        return (series, vec![]);
    }
    series.sort_unstable();
    let is_odd = |column: &usize| !job.all_columns && series.binary_search(column).is_err();
    let odd = all.iter().copied().filter(is_odd).collect();
    (all, odd)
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

//! Which columns of a table, or keys of an object, hold the coins, the id and the kept fields.

use std::collections::HashMap;

use super::{
    kept_coins::{FoundCoins, find_coins},
    list_column,
    named_roles::{called, must_exist, named_roles},
    series,
};
use crate::{
    Error, Message, Result, Setting,
    coins::{fault::Flaw, read::file_job::FileJob, write::FieldType},
    runtime::{display, message::message},
};

fn name_the_others() -> Message {
    message!("name those that hold no coins with ", Message::any_of([Setting::Keep, Setting::Exclude]))
}

/// How sure it is that a column holds whole arrays.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lists {
    #[default]
    No,
    /// The column counts as one of lists only if no other surely is.
    Perhaps,
    Surely,
}

/// A column of a table or a key of objects, as its file describes it.
pub(super) struct Column {
    pub name: String,
    pub lists: Lists,
    pub field_type: FieldType,
    /// The file itself says that this holds no coins: it labels the rows, or it is a map.
    pub has_no_coins: bool,
    /// It lies in a struct, whose name is the start of its own.
    pub is_member: bool,
    /// It is an empty cell of a header, which may be no column at all.
    pub is_blank: bool,
}

impl Column {
    pub fn of_text(name: String, lists: Lists) -> Self {
        let is_blank = name.is_empty();
        Self { name, lists, field_type: FieldType::TEXT, has_no_coins: false, is_member: false, is_blank }
    }

    /// Whether it has this `name`, in any letter case.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.name.eq_ignore_ascii_case(name.trim())
    }

    pub fn has_lists(&self) -> bool {
        self.lists > Lists::No
    }

    pub fn is_part_of(&self, name: &str) -> bool {
        self.is_member && is_inside(&self.name, name)
    }
}

fn is_inside(member: &str, parent: &str) -> bool {
    member.strip_prefix(parent).is_some_and(|rest| rest.starts_with('.'))
}

/// What a column is used for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Coin,
    /// The column holds all the coins of an array.
    List,
    /// The column fills this [slot](crate::coins::slots).
    Field(usize),
    Ignored,
}

impl Role {
    /// The setting by which a job gives a column this role. No job names a column of single coins.
    pub fn setting(self, job: FileJob) -> Setting {
        match self {
            Self::List => Setting::Column,
            Self::Field(slot) => job
                .named_fields()
                .iter()
                .find(|field| field.slot == slot)
                .map_or(Setting::Id, |field| field.setting),
            Self::Ignored | Self::Coin => Setting::Exclude,
        }
    }
}

/// The role of each column of one file.
#[derive(Default)]
pub(super) struct Roles {
    pub of: Vec<Role>,
    pub names: Vec<String>,
    pub field_types: Vec<Option<FieldType>>,
    pub has_list: bool,
    /// The columns of single coins, in the order of the coins.
    pub coin_columns: Vec<usize>,
    /// The columns of coins or of lists that are kept too, from left to right, each with its slot.
    pub kept_coins: Vec<(usize, usize)>,
    /// The coin columns that are no part of a series, unless the job takes all columns.
    odd_columns: Vec<usize>,
    /// A part of the file's path, such as `c1=5`, whose name belongs to the series of the coin columns.
    coin_in_path: Option<String>,
    /// The column to count by, if its name belongs to that series too.
    coin_to_count_by: Option<String>,
    /// Advice for the end of a message, if a setting has taken away the only column of lists.
    taken_list: Option<Message>,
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
    let fields = job.named_fields().into_iter().map(|field| (Role::Field(field.slot), field.name));
    let excluded =
        job.exclude.iter().filter(|&name| job.counted_columns().all(|(_, counted)| counted != name));
    let all = list.chain(fields).chain(excluded.map(|name| (Role::Ignored, name)));
    all.filter(move |&(role, name)| role == Role::List || file_job.path_column(name).is_none())
}

impl Roles {
    /// For a file without columns, of which `job` must then name none.
    pub fn none(file: &str, job: FileJob) -> Result<Self> {
        match named(job).find(|&(role, _)| must_exist(role, job)) {
            Some((role, name)) => Err(Error::input(message!(
                "{file} has no named columns, so ",
                role.setting(job).named(name),
                " cannot apply"
            ))),
            None => Ok(Self::default()),
        }
    }

    pub fn assign(
        columns: Vec<Column>,
        file: &str,
        job: FileJob,
        warnings: &mut Vec<Message>,
    ) -> Result<Self> {
        let mut roles = named_roles(&columns, file, job, warnings)?;
        let named_list = job.column.as_ref().and_then(|name| called(&columns, name).first().copied());
        let mut kept_coins = vec![];
        let mut give_coins = |roles: &mut [Option<Role>], index: usize, role| {
            if let Some(Role::Field(slot)) = roles[index].replace(role) {
                kept_coins.push((index, slot));
            }
        };
        if let Some(index) = named_list {
            give_coins(&mut roles, index, Role::List);
        }
        if job.id.is_none()
            && let Some(&index) = called(&columns, "id").first()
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
            match find_coins(&columns, &roles, file, job)? {
                FoundCoins::Lists(index) => give_coins(&mut roles, index, Role::List),
                FoundCoins::CoinEach { kept } => {
                    kept.into_iter().for_each(|index| give_coins(&mut roles, index, Role::Coin));
                }
            }
        }
        kept_coins.sort_unstable();
        if let Some(index) = roles.iter().position(|&role| role == Some(Role::List)) {
            list_column::refuse_sparse(&columns, index, file)?;
        }
        let has_list = roles.contains(&Some(Role::List));
        let mut of: Vec<_> = roles
            .iter()
            .map(|role| role.unwrap_or(if has_list { Role::Ignored } else { Role::Coin }))
            .collect();
        let type_of = |slot| {
            of.iter().position(|&role| role == Role::Field(slot)).map(|index| columns[index].field_type)
        };
        let mut field_types: Vec<_> = (0..job.slots()).map(type_of).collect();
        for &(index, slot) in &kept_coins {
            field_types[slot] = Some(if has_list { FieldType::Coins } else { columns[index].field_type });
        }
        let is_taken_list = |(column, _): &(&Column, &Role)| !has_list && column.lists == Lists::Surely;
        let taken_list = columns.iter().zip(&of).find(is_taken_list).map(|(column, role)| {
            let name = display::quoted(column.name.as_bytes());
            message!(
                "the lists in {name} are not read as coins, because of ",
                role.setting(job),
                ": drop it from there to solve them"
            )
        });
        // Separators at the end of a header start no columns.
        while !job.all_columns && of.last() == Some(&Role::Coin) && columns[of.len() - 1].is_blank {
            of.pop();
        }
        let names: Vec<_> = columns.into_iter().take(of.len()).map(|column| column.name).collect();
        let (coin_columns, odd_columns) = order_coins(&names, &of, job);
        let coin_names = coin_columns.iter().map(|&column| &names[column]);
        let coin_in_path = coin_in_path(coin_names.clone(), job);
        let coin_to_count_by = coin_to_count_by(coin_names, job);
        Ok(Self {
            names,
            of,
            field_types,
            has_list,
            coin_columns,
            kept_coins,
            odd_columns,
            coin_in_path,
            coin_to_count_by,
            taken_list,
        })
    }

    /// The slot that a `column` of coins or of lists is copied to, if it is kept.
    #[inline]
    pub fn slot_of_coins(&self, column: usize) -> Option<usize> {
        let found = self.kept_coins.binary_search_by_key(&column, |&(own, _)| own);
        found.ok().map(|index| self.kept_coins[index].1)
    }

    pub fn list_column(&self) -> Option<usize> {
        self.of.iter().position(|&role| role == Role::List)
    }

    /// Whether there is a column or a struct called `name`.
    pub fn has_column(&self, name: &str) -> bool {
        self.names.iter().any(|own| own.eq_ignore_ascii_case(name.trim()) || is_inside(own, name))
    }

    /// Whether the coins stand from left to right.
    pub fn are_in_order(&self) -> bool {
        self.coin_columns.is_sorted()
    }

    /// Renumbers the columns, so that the coins stand from left to right. This suits keys, which have no places.
    pub fn put_in_order(&mut self) {
        let names: Vec<_> = self.coin_columns.iter().map(|&column| self.names[column].clone()).collect();
        let slots: Vec<_> = self.coin_columns.iter().map(|&column| self.slot_of_coins(column)).collect();
        self.coin_columns.sort_unstable();
        self.kept_coins.retain(|&(column, _)| self.of[column] == Role::List);
        for ((&column, name), slot) in self.coin_columns.iter().zip(names).zip(slots) {
            self.names[column] = name;
            self.kept_coins.extend(slot.map(|slot| (column, slot)));
        }
    }

    /// Refuses a table without coins, and one whose coin columns may include others.
    pub fn check_names(&self, file: &str) -> Result<()> {
        if !self.has_list && self.coin_columns.is_empty() {
            let error = Error::input(format!(
                "{file} has no column left for coins among {}",
                listed(self.names.iter())
            ));
            return Err(self.taken_list.iter().fold(error, Error::and));
        }
        if let Some(name) = &self.coin_in_path {
            return Err(Error::input(format!(
                "{file}: the partition {name:?} in its path belongs to the series of its coin columns, and coins \
                 are not read from paths")).and(message!("save the table without it as a partition, or else ", name_the_others())));
        }
        if let Some(name) = &self.coin_to_count_by {
            let problem = message!(
                "{file}: ",
                Setting::By.named(name),
                " would take a column out of the series of its coins"
            );
            return Err(Error::input(problem)
                .and(message!("if it holds no coins, add ", Setting::Exclude.named(name))));
        }
        if self.odd_columns.is_empty() {
            return Ok(());
        }
        let odd = listed(self.odd_columns.iter().map(|&column| &self.names[column]));
        let usual = || message!(name_the_others(), ", or pass ", Setting::AllColumns, " if all are coins");
        Err(Error::input(format!(
            "{file}: the names of coin columns must form one series, such as c0,c1,c2 or a,b,c, which leaves out {odd}")).and(self.taken_list.clone().unwrap_or_else(usual)))
    }

    /// Names the coin column in which `flaw` was found.
    pub fn blame(&self, column: usize, flaw: Flaw) -> Flaw {
        let name = self.names.get(column).map_or_else(|| column.to_string(), Clone::clone);
        let flaw = flaw.then(format!(" (column {})", display::quoted(name.as_bytes())));
        let usual = || {
            let settings = Message::any_of([Setting::Id, Setting::Keep, Setting::Exclude]);
            message!(
                "if that holds no coins, name it with ",
                settings,
                ", and if whole arrays, with ",
                Setting::Column
            )
        };
        if flaw.is_no_number { flaw.and(self.taken_list.clone().unwrap_or_else(usual)) } else { flaw }
    }
}

/// The columns of single coins in the order of the coins, and those of them that are in doubt.
fn order_coins(names: &[String], roles: &[Role], job: FileJob) -> (Vec<usize>, Vec<usize>) {
    let mut all: Vec<_> = (0..roles.len()).filter(|&column| roles[column] == Role::Coin).collect();
    let mut series = series::longest(names, &all);
    if series.len() == all.len() {
        return (series, vec![]);
    }
    series.sort_unstable();
    let is_odd = |column: &usize| !job.all_columns && series.binary_search(column).is_err();
    let odd = all.iter().copied().filter(is_odd).collect();
    if let Some(first) = job.folder_names {
        let places: HashMap<_, _> = first.names.iter().zip(0..).collect();
        // Columns of one name cannot be matched, and stay as they stand.
        if places.len() == first.names.len() {
            all.sort_by_key(|&column| places.get(&names[column]).copied().unwrap_or(usize::MAX));
        }
    }
    (all, odd)
}

/// A column of the file's path that forms a series with its `coin_names`, unless `job` says that it holds no coins.
fn coin_in_path<'a>(
    coin_names: impl Iterator<Item = &'a String> + Clone,
    job: FileJob<'a>,
) -> Option<String> {
    coin_names.clone().next()?;
    let named_in_job = job.named_fields().into_iter().map(|field| field.name).chain(&job.exclude);
    let is_free = |name: &&String| !named_in_job.clone().any(|named| named.eq_ignore_ascii_case(name));
    let mut free = job.path_columns.iter().map(|column| &column.name).filter(is_free);
    free.find(|&name| series::is_one(coin_names.clone().chain([name]))).cloned()
}

/// The column to count by, if it forms a series with the `coin_names` and nothing else says that it holds no coins.
fn coin_to_count_by<'a>(
    coin_names: impl Iterator<Item = &'a String> + Clone,
    job: FileJob<'a>,
) -> Option<String> {
    coin_names.clone().next()?;
    let name = job.job.named_fields().into_iter().find(|field| field.setting == Setting::By)?.name;
    (!job.exclude.contains(name) && series::is_one(coin_names.chain([name]))).then(|| name.clone())
}

pub(super) fn listed<'a>(mut names: impl Iterator<Item = &'a String>) -> String {
    const MOST_NAMES: usize = 12;
    let some: Vec<_> = names.by_ref().take(MOST_NAMES).map(|name| display::quoted(name.as_bytes())).collect();
    match names.count() {
        0 => some.join(", "),
        more => format!("{} and {} more", some.join(", "), display::count(more as u64)),
    }
}

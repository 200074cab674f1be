//! Gives the records of one PR the same case, however each of them spells it.

use std::collections::BTreeMap;

use crate::error::Result;
use crate::model::case::CaseId;
use crate::source::records::{self, PrName, Record};

/// A record, and the name that it gives its PR.
pub struct Named<'a> {
    pub record: &'a Record,
    pub name: String,
}

struct Spelling<'a> {
    record: &'a Record,
    pr: PrName,
    id: CaseId,
    is_address: bool,
}

/// The case of each name. A PR that is spelled in several ways gets the id of its address, or else of its fullest name.
pub fn case_ids(named: &[Named], warnings: &mut Vec<String>) -> Result<BTreeMap<String, CaseId>> {
    let mut ids = BTreeMap::new();
    let mut by_number = BTreeMap::<u64, BTreeMap<&str, Spelling>>::new();
    let mut unnumbered = Vec::new();
    for entry @ Named { record, name } in named {
        if ids.contains_key(name) {
            continue;
        }
        let id = records::case_id(name).map_err(|problem| record.error(problem))?;
        ids.insert(name.clone(), id.clone());
        let Some(pr) = PrName::parse(name) else {
            unnumbered.push(entry);
            continue;
        };
        let is_address = records::pr_address(name).is_some();
        let spellings = by_number.entry(pr.number).or_default();
        spellings.insert(
            name,
            Spelling {
                record,
                pr,
                id,
                is_address,
            },
        );
    }

    let mut respelled = Vec::new();
    for spellings in by_number.values() {
        for (name, spelling) in spellings {
            let id = shared_id(name, spelling, spellings)?;
            if id != spelling.id {
                respelled.push(format!("`{name}` for {id}"));
                ids.insert((*name).to_owned(), id);
            }
        }
    }
    if let Some(first) = respelled.first() {
        warnings.push(format!(
            "a PR that is spelled in several ways is one case, so took {first}{}",
            and_more(respelled.len())
        ));
    }
    // Among PRs that go by numbers, a few names are more likely headings or notes than PRs.
    if let Some(Named { record, name }) = unnumbered.first()
        && 2 * unnumbered.len() < ids.len()
    {
        warnings.push(format!(
            "most PRs here go by number, but {} makes a case of `{name}`{}",
            record.place,
            and_more(unnumbered.len())
        ));
    }
    Ok(ids)
}

fn and_more(count: usize) -> String {
    match count {
        1 => String::new(),
        _ => format!(", and {} more like it", count - 1),
    }
}

/// `spellings` are all that have the same number.
fn shared_id(name: &str, own: &Spelling, spellings: &BTreeMap<&str, Spelling>) -> Result<CaseId> {
    let meant = || {
        spellings
            .values()
            .filter(|other| own.pr.is_short_for(&other.pr))
    };
    let fullest = meant()
        .max_by_key(|other| (other.pr.repo.len(), other.is_address))
        .unwrap_or(own);
    if let Some(rival) = meant().find(|other| !other.pr.is_short_for(&fullest.pr)) {
        let error = own
            .record
            .error(format!("`{name}` could be {} or {}", rival.id, fullest.id));
        return Err(error.hint("give its URL, or its `repository`"));
    }
    if fullest.pr.repo.is_empty() && meant().any(|other| other.id != own.id) {
        return records::case_id(&own.pr.number.to_string())
            .map_err(|problem| own.record.error(problem));
    }
    Ok(fullest.id.clone())
}

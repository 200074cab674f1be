//! What a call belongs to: its scope, which is a role and perhaps a condition, and its slot within that scope.

use std::fmt;

use super::judge;
use super::role::Role;

/// The calls of one role in one project, and in one condition where the role has them.
/// A take is raised, and an agent chosen, for a whole scope.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Scope {
    pub role: Role,
    /// The name of its condition or, for a tuning role, of its rule set.
    pub condition: Option<String>,
    /// The judge's name, which the usual judge leaves out.
    judge: Option<String>,
}

impl Scope {
    pub fn for_role(role: Role) -> Self {
        Self {
            role,
            condition: None,
            judge: None,
        }
    }

    pub fn within(role: Role, condition: &str) -> Self {
        Self {
            role,
            condition: Some(condition.to_owned()),
            judge: None,
        }
    }

    /// The calls that one judge makes on one condition's reviews.
    pub fn judging(condition: &str, judge: &str) -> Self {
        let mut scope = Self::within(Role::Judge, condition);
        if judge != judge::USUAL {
            scope.judge = Some(judge.to_owned());
        }
        scope
    }

    /// Reads `filter`, `review/generic` or `judge/generic+second`.
    pub fn named(name: &str) -> Option<Self> {
        let (role, folder) = match name.split_once('/') {
            Some((role, folder)) => (role, Some(folder)),
            None => (name, None),
        };
        let role = Role::named(role)?;
        match (role.properties().is_per_condition, folder) {
            (true, Some(folder)) => Some(Self::from_folder(role, folder)),
            (false, None) => Some(Self::for_role(role)),
            _ => None,
        }
    }

    fn from_folder(role: Role, folder: &str) -> Self {
        match folder.split_once('+') {
            Some((condition, judge)) if role == Role::Judge => Self {
                judge: Some(judge.to_owned()),
                ..Self::within(role, condition)
            },
            _ => Self::within(role, folder),
        }
    }

    /// The name of the folder that its results are stored in: `generic`, or `generic+second` for a further judge.
    /// It is empty for a role that has no conditions.
    pub fn folder(&self) -> String {
        let condition = self.condition.as_deref().unwrap_or_default();
        match &self.judge {
            Some(judge) => format!("{condition}+{judge}"),
            None => condition.to_owned(),
        }
    }

    /// The name of the judge that makes its calls, if it is a judge's scope.
    pub fn judge_name(&self) -> Option<&str> {
        if self.role != Role::Judge || self.condition.is_none() {
            return None;
        }
        Some(self.judge.as_deref().unwrap_or(judge::USUAL))
    }

    pub fn slot(&self, project: &str, item: &str) -> Slot {
        Slot {
            project: project.to_owned(),
            scope: self.clone(),
            item: item.to_owned(),
        }
    }

    /// Whether other answers here could change the requests of `other`.
    pub fn feeds(&self, other: &Scope) -> bool {
        if !self.role.leads_to(other.role) {
            return false;
        }
        if self.condition.is_none() {
            return true;
        }
        // A condition's reviews feed all of its judges, but one judge does not feed another.
        let are_judges = self.role == Role::Judge && other.role != Role::Triage;
        self.condition == other.condition && (!are_judges || self.judge == other.judge)
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.role.name())?;
        if self.condition.is_some() {
            write!(f, "/{}", self.folder())?;
        }
        Ok(())
    }
}

/// The name of one call. It is stored and shown as `judge ase/generic/pr_3791/rev_840d9ffe`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub project: String,
    pub scope: Scope,
    /// What the call is about, such as a case. It is empty if the scope has only one call.
    pub item: String,
}

impl Slot {
    /// Reads a stored slot. A file from elsewhere may hold any text in its place.
    pub fn parse(text: &str) -> Option<Self> {
        let (role, path) = text.split_once(' ')?;
        let role = Role::named(role)?;
        let mut parts = path.split('/');
        let project = parts.next()?.to_owned();
        let scope = if role.properties().is_per_condition {
            Scope::from_folder(role, parts.next()?)
        } else {
            Scope::for_role(role)
        };
        let item = parts.collect::<Vec<_>>().join("/");
        Some(Self {
            project,
            scope,
            item,
        })
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let folder = self.scope.folder();
        let mut parts = vec![self.project.as_str(), &folder, &self.item];
        parts.retain(|part| !part.is_empty());
        write!(f, "{} {}", self.scope.role.name(), parts.join("/"))
    }
}

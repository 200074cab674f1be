//! The jobs that a model is asked to do, and the slots that name single calls.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Filter,
    Label,
    Extract,
    Consolidate,
    Categorize,
    Review,
    /// Divides a review in prose into single issues.
    Itemize,
    Judge,
    /// A second opinion on a sample of the judge's verdicts. `run` does not derive it.
    Rate,
    /// Reorders the files that a ranker found. `run` does not derive it either.
    Rerank,
    /// Labels a task instance for `export swe-care`, which alone derives it.
    Describe,
}

impl Role {
    /// In the order of the pipeline.
    pub const ALL: [Role; 11] = [
        Role::Filter,
        Role::Label,
        Role::Extract,
        Role::Consolidate,
        Role::Categorize,
        Role::Review,
        Role::Itemize,
        Role::Judge,
        Role::Rate,
        Role::Rerank,
        Role::Describe,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Role::Filter => "filter",
            Role::Label => "label",
            Role::Extract => "extract",
            Role::Consolidate => "consolidate",
            Role::Categorize => "categorize",
            Role::Review => "review",
            Role::Itemize => "itemize",
            Role::Judge => "judge",
            Role::Rate => "rate",
            Role::Rerank => "rerank",
            Role::Describe => "describe",
        }
    }

    pub fn named(name: &str) -> Option<Role> {
        Role::ALL.into_iter().find(|role| role.name() == name)
    }

    fn is_per_condition(self) -> bool {
        (Role::Consolidate..=Role::Judge).contains(&self)
    }
}

/// The calls of one role in one project, and in one condition where the role has them.
/// A take is raised, and an agent chosen, for a whole scope.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scope {
    pub role: Role,
    pub condition: Option<String>,
}

impl Scope {
    pub fn of(role: Role) -> Self {
        Self {
            role,
            condition: None,
        }
    }

    pub fn within(role: Role, condition: &str) -> Self {
        Self {
            role,
            condition: Some(condition.to_owned()),
        }
    }

    /// Reads `filter` or `review/generic`.
    pub fn named(name: &str) -> Option<Self> {
        let (role, condition) = name
            .split_once('/')
            .map_or((name, None), |(role, rest)| (role, Some(rest)));
        let role = Role::named(role)?;
        (role.is_per_condition() == condition.is_some()).then(|| Self {
            role,
            condition: condition.map(str::to_owned),
        })
    }

    /// The name of one call, such as `judge ase/generic/pr_3791/rev_840d9ffe`.
    pub fn slot(&self, project: &str, item: &str) -> String {
        let parts = [project, self.condition.as_deref().unwrap_or_default(), item];
        let parts: Vec<&str> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        format!("{} {}", self.role.name(), parts.join("/"))
    }

    /// The project and scope that a slot belongs to.
    pub fn of_slot(slot: &str) -> Option<(&str, Self)> {
        let (role, path) = slot.split_once(' ')?;
        let role = Role::named(role)?;
        let mut parts = path.split('/');
        let project = parts.next()?;
        let scope = if role.is_per_condition() {
            Self::within(role, parts.next()?)
        } else {
            Self::of(role)
        };
        Some((project, scope))
    }

    /// Whether other answers here could change the requests of `other`.
    pub fn feeds(&self, other: &Scope) -> bool {
        let is_dead_end = self.role == Role::Categorize && other.role != Role::Categorize;
        // Every judge of a condition is fed by its reviews.
        let judged = other
            .condition
            .as_deref()
            .and_then(|name| name.split('+').next())
            .filter(|_| self.role < Role::Judge);
        let is_same = self.condition.is_none()
            || self.condition == other.condition
            || self.condition.as_deref() == judged;
        self.role <= other.role && !is_dead_end && is_same
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.role.name())?;
        self.condition
            .iter()
            .try_for_each(|condition| write!(f, "/{condition}"))
    }
}

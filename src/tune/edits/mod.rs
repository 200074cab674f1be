//! Lays a team's edits over the learned rules, and makes new edits.

mod recognize;

use crate::error::{Error, Result};
use crate::model::daily_rules::{Origin, RuleInUse};
use crate::model::listed_rule::{DimensionName, ListedRule};
use crate::model::rule_edits::{OwnRule, RuleEdits};
use crate::model::rules::{Rule, RuleSet, one_line};
use crate::model::taxonomy::DIMENSIONS;

/// The broadest one, for a new rule that is given none.
const USUAL_DIMENSION: DimensionName = DimensionName("Maintainability and Readability");

/// What a user says of a rule. What they leave out stays as it is.
#[derive(Default)]
pub struct Wording {
    pub text: Option<String>,
    pub dimension: Option<DimensionName>,
    pub paths: Option<Vec<String>>,
}

/// Learned rules with their edits.
pub struct Edited {
    learned: RuleSet,
    pub edits: RuleEdits,
}

/// A rule, with the places of what it is made from.
struct Placed {
    rule: RuleInUse,
    /// Its place among the learned rules.
    learned: Option<usize>,
    edit: Edit,
}

/// The place of an edit in its list.
#[derive(Clone, Copy)]
enum Edit {
    None,
    Dropped(usize),
    Own(usize),
}

impl Edited {
    /// Each of `learned` must have an id.
    pub fn new(learned: RuleSet, edits: RuleEdits) -> Self {
        Self { learned, edits }
    }

    /// Every rule, the dropped ones too, in the order of their dimensions.
    pub fn all(&self) -> Vec<RuleInUse> {
        self.placed().into_iter().map(|it| it.rule).collect()
    }

    /// The rules that a reviewer is given.
    pub fn kept(&self) -> RuleSet {
        let mut rules = self.all();
        rules.retain(|rule| rule.origin != Origin::Dropped);
        RuleSet::new(rules.into_iter().map(|it| it.rule.into()))
    }

    pub fn rule(&self, id: &str) -> Result<RuleInUse> {
        self.place_of(id).map(|placed| placed.rule)
    }

    fn placed(&self) -> Vec<Placed> {
        let learned = self.learned.rules();
        let mut placed = Vec::new();
        for (index, rule) in learned.iter().enumerate() {
            placed.push(Placed {
                rule: RuleInUse::new(rule.into(), Origin::Learned),
                learned: Some(index),
                edit: Edit::None,
            });
        }
        for (position, noted) in self.edits.dropped.iter().enumerate() {
            for index in recognize::find(noted, learned) {
                placed[index].rule.origin = Origin::Dropped;
                placed[index].edit = Edit::Dropped(position);
            }
        }
        for (position, own) in self.edits.own.iter().enumerate() {
            let found = own
                .replaces
                .as_ref()
                .map(|noted| recognize::find(noted, learned));
            let mut replaced = found.unwrap_or_default();
            replaced.retain(|&index| matches!(placed[index].edit, Edit::None));
            let first = replaced.first().copied();
            let own_rule = Placed {
                rule: own_rule(own, first.map(|index| &learned[index])),
                learned: first,
                edit: Edit::Own(position),
            };
            match first {
                Some(index) => placed[index] = own_rule,
                None => placed.push(own_rule),
            }
            // The old wording must not come back as a rule of its own.
            for &index in replaced.iter().skip(1) {
                placed[index].rule.origin = Origin::Dropped;
                placed[index].edit = Edit::Own(position);
            }
        }
        placed.sort_by_key(|placed| {
            let name = placed.rule.rule.dimension.0;
            DIMENSIONS.iter().position(|known| known.name == name)
        });
        placed
    }

    fn place_of(&self, id: &str) -> Result<Placed> {
        let has_id = |placed: &Placed| placed.rule.rule.id.eq_ignore_ascii_case(id);
        self.placed().into_iter().find(has_id).ok_or_else(|| {
            Error::input(format!("there is no rule `{id}`")).hint("`relo rules list` shows the ids")
        })
    }

    /// Adds a rule, and returns it.
    pub fn add(&mut self, wording: Wording) -> Result<RuleInUse> {
        let text = checked(&wording.text.unwrap_or_default())?;
        let kept = self.kept();
        if let Some(twin) = kept.rules().iter().find(|rule| rule.text == text) {
            let id = &twin.distilled.id;
            return Err(Error::input(format!("rule {id} says that already"))
                .hint(format!("change it with `relo rules edit {id}`")));
        }
        let id = self.unused_id();
        self.edits.own.push(OwnRule {
            id: id.clone(),
            text,
            dimension: wording.dimension.unwrap_or(USUAL_DIMENSION),
            paths: wording.paths.unwrap_or_default(),
            replaces: None,
        });
        self.rule(&id)
    }

    /// Changes a rule, and returns it as it is now.
    pub fn edit(&mut self, id: &str, wording: Wording) -> Result<RuleInUse> {
        let placed = self.place_of(id)?;
        let ListedRule { id, .. } = &placed.rule.rule;
        if placed.rule.origin == Origin::Dropped {
            return Err(Error::input(format!("rule {id} is dropped"))
                .hint(format!("bring it back with `relo rules restore {id}`")));
        }
        let text = wording.text.as_deref().map(checked).transpose()?;
        let position = match placed.edit {
            Edit::Own(position) => position,
            _ => self.adopt(&placed),
        };
        let own = &mut self.edits.own[position];
        if let Some(text) = text {
            own.text = text;
        }
        if let Some(dimension) = wording.dimension {
            own.dimension = dimension;
        }
        if let Some(paths) = wording.paths {
            own.paths = paths;
        }
        self.rule(id)
    }

    /// Makes a learned rule one of the team's own, and returns its place among those.
    fn adopt(&mut self, placed: &Placed) -> usize {
        let rule = placed.rule.rule.clone();
        let all = self.learned.rules();
        self.edits.own.push(OwnRule {
            id: self.unused_id(),
            text: rule.text,
            dimension: rule.dimension,
            paths: rule.paths,
            replaces: placed
                .learned
                .map(|index| recognize::note(&all[index], all)),
        });
        self.edits.own.len() - 1
    }

    /// Drops a rule, and returns it. A rule that the team added is deleted.
    pub fn drop(&mut self, id: &str) -> Result<RuleInUse> {
        let placed = self.place_of(id)?;
        let all = self.learned.rules();
        if placed.rule.origin != Origin::Dropped {
            let noted = match placed.edit {
                Edit::Own(position) => self.edits.own.remove(position).replaces,
                _ => placed
                    .learned
                    .map(|index| recognize::note(&all[index], all)),
            };
            self.edits.dropped.extend(noted);
        }
        Ok(RuleInUse {
            origin: Origin::Dropped,
            ..placed.rule
        })
    }

    /// Makes a dropped or reworded rule what was learned again, and returns it.
    pub fn restore(&mut self, id: &str) -> Result<RuleInUse> {
        let mut placed = self.place_of(id)?;
        let Some(index) = placed.learned else {
            return Err(Error::input(format!("no learned rule is behind {id}"))
                .hint(format!("delete it with `relo rules drop {id}`")));
        };
        if placed.rule.origin == Origin::Learned {
            return Err(Error::input(format!(
                "rule {id} is neither dropped nor edited"
            )));
        }
        // Several edits can concern one rule.
        while placed.rule.origin != Origin::Learned {
            self.undo(&placed, index);
            placed = self.place_of(id)?;
        }
        Ok(placed.rule)
    }

    /// Takes back the edit that concerns the learned rule at `index`. If the rule was only taken for the one that was
    /// edited, the edit stays, and no longer concerns it.
    fn undo(&mut self, placed: &Placed, index: usize) {
        let learned = self.learned.rules();
        let text = learned[index].text.clone();
        match placed.edit {
            Edit::None => {}
            Edit::Dropped(position) => {
                let noted = &mut self.edits.dropped[position];
                let is_likeliest = recognize::find(noted, learned).first() == Some(&index);
                if is_likeliest || recognize::is_itself(noted, &learned[index]) {
                    self.edits.dropped.remove(position);
                } else {
                    noted.unlike.push(text);
                }
            }
            Edit::Own(position) => match &mut self.edits.own[position].replaces {
                Some(noted) if placed.rule.origin == Origin::Dropped => noted.unlike.push(text),
                _ => drop(self.edits.own.remove(position)),
            },
        }
    }

    fn unused_id(&self) -> String {
        let own = self.edits.own.iter();
        let numbers = own.filter_map(|own| own.id.get(1..)?.parse::<u32>().ok());
        format!("U{}", numbers.max().map_or(1, |last| u64::from(last) + 1))
    }
}

/// The team's wording, with the id and the sources of the learned rule that it replaces.
fn own_rule(own: &OwnRule, learned: Option<&Rule>) -> RuleInUse {
    let mut rule = ListedRule {
        id: own.id.clone(),
        text: one_line(&own.text),
        dimension: own.dimension,
        paths: own.paths.clone(),
        source_prs: Default::default(),
        precedents: Vec::new(),
    };
    let Some(learned) = learned else {
        return RuleInUse::new(rule, Origin::Added);
    };
    rule.id.clone_from(&learned.distilled.id);
    rule.source_prs.clone_from(&learned.source_prs);
    rule.precedents.clone_from(&learned.distilled.precedents);
    RuleInUse {
        learned_text: Some(learned.text.clone()),
        ..RuleInUse::new(rule, Origin::Edited)
    }
}

fn checked(text: &str) -> Result<String> {
    let text = one_line(text);
    if text.is_empty() {
        return Err(Error::input("a rule needs a text"));
    }
    Ok(text)
}

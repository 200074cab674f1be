//! The only fields that a stored file may lack: those that a release added after the file's recipe was frozen.
//!
//! They are all in `metrics.json`. No command reads that file back, so no output can depend on whether it has them.
//! A new field of any other derived file needs a new recipe, or must be left out where it has its old meaning.

use super::layout;
use crate::model::recipe::Recipe;

/// The places of those fields in `metrics.json`. Names are joined by `/`, and `*` is any one name or index.
fn in_metrics(recipe: Recipe) -> &'static [&'static str] {
    match recipe {
        // Its first release wrote every field that is written today.
        Recipe::One => &[],
        // Its list starts once it is frozen.
        Recipe::Two => &[],
        #[cfg(test)]
        Recipe::Test => &["counts/*/added"],
    }
}

/// Whether the derived file at `path` may lack the field that the names and indices of `place` lead to.
pub fn is_listed(recipe: Recipe, path: &str, place: &[String]) -> bool {
    path == layout::METRICS
        && in_metrics(recipe)
            .iter()
            .any(|listed| leads_to(listed, place))
}

fn leads_to(listed: &str, place: &[String]) -> bool {
    let steps: Vec<&str> = listed.split('/').collect();
    steps.len() == place.len()
        && steps
            .iter()
            .zip(place)
            .all(|(step, name)| *step == "*" || step == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_holds_for_one_recipe_one_file_and_one_place() {
        let may_lack = |recipe, path, place: &str| {
            let place: Vec<String> = place.split('/').map(str::to_owned).collect();
            is_listed(recipe, path, &place)
        };
        let listed = "counts/generic/added";
        assert!(may_lack(Recipe::Test, layout::METRICS, listed));
        assert!(!may_lack(Recipe::Two, layout::METRICS, listed));
        assert!(!may_lack(Recipe::Test, "3_labeled/pr_1.json", listed));
        for place in ["added", "counts/generic", "rules/generic/added"] {
            assert!(!may_lack(Recipe::Test, layout::METRICS, place), "{place}");
        }
    }
}

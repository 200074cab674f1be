//! The judge of a repository's own history: a model sees each comment beside its code, and may read the checkout.

use crate::model::case::{Case, Change};
use crate::model::review::Review;
use crate::model::slot::Scope;
use crate::model::verdict::Verdict;
use crate::recipe::same_concern::SameConcern;
use crate::stage::{Answered, Halt, Project};

pub async fn judge(
    project: &Project<'_>,
    scope: &Scope,
    item: &str,
    case: &Case,
    change: Option<&Change>,
    review: &Review,
) -> Result<Answered<Vec<Verdict>>, Halt> {
    let tree = change.and_then(|change| project.asker.readable_tree(scope, change));
    let question = SameConcern::new(case, change, review, tree);
    project.asker.ask(scope, item, &question).await
}

//! Two recipes share one store.

use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use super::{Asker, Asking, Halt, Workspace};
use crate::backend::estimate::Estimator;
use crate::backend::live::{Agents, Live};
use crate::backend::meter::{Caps, Meter};
use crate::backend::replay::Replay;
use crate::backend::{Answering, Backend, Call};
use crate::config::Config;
use crate::envelope::store::Store;
use crate::envelope::{Envelope, Response};
use crate::model::role::Role;
use crate::model::slot::Scope;
use crate::prompt::Prompts;
use crate::recipe::Recipe;
use crate::recipe::itemize::Itemize;
use crate::workspace::takes::Takes;

const AGENT: &str = "echo";

/// Answers with one issue, whose text is the user prompt.
struct Echo;

impl Backend for Echo {
    fn answer<'a>(&'a self, call: &'a Call) -> Answering<'a> {
        let request = call.request().clone();
        let answer = json!({"issues": [{"comment": request.user_prompt, "optional": false}]});
        let response = Response::text(answer.to_string(), None);
        Box::pin(async move { Ok(Envelope::new(call.slot(), request, response)) })
    }
}

fn open(folder: &Path, recipe: Recipe) -> Workspace {
    let yaml = format!("agent: {AGENT}\nprojects: {{demo: {{platform: imported}}}}");
    let mut config = Config::parse(&folder.join("reviewlore.yaml"), &yaml, Some(AGENT)).unwrap();
    config.recipe = recipe;
    Workspace {
        prompts: Prompts::new(&config).unwrap(),
        config,
        root: folder.to_owned(),
        store: Store::new(folder.join("envelopes")),
        is_trial: false,
        main_root: folder.to_owned(),
        judge: None,
        scoring: Default::default(),
        inputs_hashes: Default::default(),
        rankings: Default::default(),
    }
}

async fn record(workspace: &Workspace) -> String {
    let mut agents = Agents::new();
    agents.insert(AGENT.to_owned(), Arc::new(Echo));
    let caps = Caps {
        cost: None,
        calls: None,
        jobs: 1,
    };
    let meter = Meter::new(caps, Estimator::default());
    let live = Live::new(
        workspace.store(),
        agents,
        meter,
        &workspace.config,
        None,
        |_| {},
    );
    itemize(workspace, Arc::new(live)).await.unwrap()
}

async fn replay(workspace: &Workspace) -> Result<String, Halt> {
    itemize(workspace, Arc::new(Replay(workspace.store()))).await
}

/// The text of the one issue in the answer.
async fn itemize(workspace: &Workspace, backend: Arc<dyn Backend>) -> Result<String, Halt> {
    let asking = Asking {
        backend,
        agent: None,
        is_forced: false,
        chosen: None,
        is_lenient: false,
        is_eager: false,
        shard: None,
    };
    let takes = Takes::load(workspace.root.join("takes.json"))?;
    let asker = Asker::new("demo", workspace, workspace.config.clone(), takes, asking);
    let scope = Scope::within(Role::Itemize, "prose");
    let question = Itemize {
        review: "The file is never closed.",
    };
    let answered = asker.ask(&scope, "pr_1", &question).await?;
    Ok(answered.valid().unwrap().comments[0].comment.clone())
}

#[tokio::test]
async fn two_recipes_record_into_and_replay_from_one_store() {
    let folder = tempfile::tempdir().unwrap();
    let first = || open(folder.path(), Recipe::One);
    let second = || open(folder.path(), Recipe::Test);

    let first_answer = record(&first()).await;
    assert!(matches!(replay(&second()).await, Err(Halt::Waiting)));
    let second_answer = record(&second()).await;
    assert_eq!(second_answer, "List the issues: The file is never closed.");
    assert_ne!(first_answer, second_answer);

    assert_eq!(replay(&first()).await.unwrap(), first_answer);
    assert_eq!(replay(&second()).await.unwrap(), second_answer);
    let (entries, _) = first().store().entries().unwrap();
    assert_eq!(entries.len(), 2);
}

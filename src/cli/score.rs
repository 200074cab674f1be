//! `relo score`

use std::path::{Path, PathBuf};
use std::time::Instant;

use serde_json::{Map, Value, json};

use super::global::Global;
use super::output;
use crate::error::{Error, Exit, Result, counted};
use crate::metrics::{pair_scores, scripts};
use crate::workspace::{limits, text};

#[derive(clap::Args)]
pub struct Args {
    /// JSON lines with "reference" and "candidate", or - for standard input. Each comes back with "rouge_l" and "chrf"
    #[arg(value_name = "PAIRS.jsonl")]
    pairs: PathBuf,
}

struct Pair {
    reference: String,
    candidate: String,
    fields: Map<String, Value>,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let path = if args.pairs == Path::new("-") {
        args.pairs.clone()
    } else {
        global.path(&args.pairs)
    };
    let content = read(&path)?;
    let mut pairs = Vec::new();
    for (line, number) in content.lines().zip(1..) {
        if line.trim().is_empty() {
            continue;
        }
        let pair = parse_pair(line)
            .map_err(|problem| Error::in_file(&path, format!("line {number}: {problem}")))?;
        pairs.push(pair);
    }

    warn_of_scripts(global, &pairs);

    let started = Instant::now();
    let texts = pairs
        .iter()
        .map(|pair| (pair.reference.as_str(), pair.candidate.as_str()));
    let scores = pair_scores(&Vec::from_iter(texts));
    for (pair, [rouge_l, chrf]) in pairs.iter_mut().zip(scores) {
        pair.fields.insert("rouge_l".to_owned(), rouge_l.into());
        pair.fields.insert("chrf".to_owned(), chrf.into());
    }
    let timing = json!({"pairs": pairs.len(), "seconds": started.elapsed().as_secs_f64()});
    let lines: String = pairs
        .into_iter()
        .map(|pair| format!("{}\n", Value::Object(pair.fields)))
        .collect();
    output::print_json(&lines)?;
    global.note(timing);
    Ok(Exit::Done)
}

fn warn_of_scripts(global: &Global, pairs: &[Pair]) {
    let count = |is_affected: fn(&str) -> bool| {
        let affected = pairs
            .iter()
            .filter(|pair| is_affected(&pair.reference) || is_affected(&pair.candidate));
        affected.count()
    };
    let beyond_ascii = count(scripts::is_beyond_ascii);
    if beyond_ascii > 0 {
        global.warn(format_args!(
            "rouge_l reads only ASCII letters and digits, as rouge-score does, so it means nothing for {}",
            counted(beyond_ascii, "pair")
        ));
    }
    let unspaced = count(scripts::is_unspaced);
    if unspaced > 0 {
        global.warn(format_args!(
            "chrf finds words by spaces, as sacrebleu does, so it is too low for {} in a script that has none",
            counted(unspaced, "pair")
        ));
    }
}

fn read(path: &Path) -> Result<String> {
    if path != Path::new("-") {
        return text::read(path)?.ok_or_else(|| Error::in_file(path, "no such file"));
    }
    let bytes = limits::FILE
        .read_from(std::io::stdin(), None)
        .map_err(|error| Error::in_file(path, error))?;
    text::decode(bytes).map_err(|problem| Error::in_file(path, problem))
}

fn parse_pair(line: &str) -> Result<Pair, String> {
    let fields: Map<String, Value> = serde_json::from_str(line)
        .map_err(|error| format!("it is not one JSON object (column {})", error.column()))?;
    let text = |name| {
        fields
            .get(name)
            .and_then(Value::as_str)
            .map(str::to_owned)
            .ok_or(format!("it has no string `{name}`"))
    };
    Ok(Pair {
        reference: text("reference")?,
        candidate: text("candidate")?,
        fields,
    })
}

//! Transcripts of the command line: what a user types, and what they see.

mod adopted;
#[cfg(unix)]
mod agents;
mod answers_only;
mod artifact;
mod bad_input;
mod budget;
mod built_once;
mod care_dataset;
mod case_studies;
#[cfg(unix)]
mod claude_code;
mod completions;
mod conclusions;
mod conditions;
#[cfg(unix)]
mod confinement;
mod conformance;
mod daily;
mod diff;
mod disclosures;
mod env;
mod envelopes;
mod exclude;
mod export_rules;
mod failures;
#[cfg(unix)]
mod first_calls;
mod forge;
mod frozen;
mod gates;
mod generated;
mod golden;
mod help;
mod http;
mod init;
mod isolation;
mod keys;
#[cfg(unix)]
mod leftovers;
mod library;
#[cfg(target_os = "linux")]
mod limits;
mod localize;
mod lore;
#[cfg(target_os = "linux")]
mod manual;
mod misses;
mod mutations;
mod output;
mod pages;
mod pin;
#[cfg(unix)]
mod program;
mod readme;
mod real_files;
mod recording;
mod repair;
mod repeats;
mod report;
mod results;
mod sample;
mod saved;
#[cfg(unix)]
mod scheduling;
mod score;
mod script;
mod services;
#[cfg(unix)]
mod spending;
mod split;
mod stages;
mod stored_diffs;
mod study;
mod subfolder;
mod swe_care;
mod tasks;
#[cfg(target_os = "linux")]
mod terminal;
mod tiny;
#[cfg(unix)]
mod tools;
mod triage;
mod upgrade;
mod validate;
mod verify;
